/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reader of TCALLOC_OPTIONS. The input is the variable's value. */
#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "soak/fuzz/fuzz.h"

static bool is_in_range(const struct tc_option *option, size_t value)
{
    size_t choices = 0;

    switch (option->type) {
    case TC_OPTION_SWITCH:
        return value <= 1;
    case TC_OPTION_NUMBER:
        return value >= option->least && value <= option->most;
    case TC_OPTION_SIGNAL:
        return value < NSIG && value != SIGSEGV;
    case TC_OPTION_CHOICE:
        while (option->choices[choices])
            choices++;
        return value < choices;
    default:
        return value <= PTRDIFF_MAX;
    }
}

/* The value in force is a legal one, and is read back in silence if it is written out. */
static void check_value(const struct tc_option *option)
{
    if (option->type == TC_OPTION_PATH) {
        assert(strnlen(option->value, TC_PATH_MAX) < TC_PATH_MAX);
        return;
    }
    size_t *field = option->value;
    size_t value = *field;
    assert(is_in_range(option, value));

    char *item = option->type == TC_OPTION_CHOICE
                     ? format("%s=%s", option->name, option->choices[value])
                     : format("%s=%zu", option->name, value);
    *field = ~value;
    message_count = 0;
    tc_options_parse(item);
    assert(*field == value && message_count == 0);
    free(item);
}

static struct tc_options parse(const char *text)
{
    reset_options();
    tc_options_parse(text);
    return tc_options;
}

/* No item, however bad, harms the one after the comma, or is harmed by it. */
static void check_next_item_applies(const char *text)
{
    struct tc_options expected = parse(text);
    char *longer = format("%s,limit=12345", text);

    expected.limit = 12345;
    parse(longer);
    assert(same_options(&tc_options, &expected));
    free(longer);
}

/* Case matters only in a path, and a message is one line whatever it quotes. */
static void check_case_and_blanks(char *text)
{
    struct tc_options expected = parse(text);
    size_t messages = message_count;

    for (const struct tc_option *option = tc_option_table; option->name; option++)
        if (option->type == TC_OPTION_PATH && *(char *)option->value)
            return;
    for (char *c = text; *c; c++)
        *c = (char)(*c == '\n' ? '\t' : toupper((unsigned char)*c));
    parse(text);
    assert(same_options(&tc_options, &expected) && message_count == messages);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *entry = format("TCALLOC_OPTIONS=%s", text);
    struct tc_options defaults = load_options(NULL, NULL);

    load_options(entry, NULL);
    for (const struct tc_option *option = tc_option_table; option->name; option++) {
        size_t offset = (size_t)((char *)option->value - (char *)&tc_options);
        if (option->type == TC_OPTION_PATH ||
            memcmp(option->value, (char *)&defaults + offset, sizeof(size_t)) != 0)
            check_value(option);
    }
    check_next_item_applies(text);
    check_case_and_blanks(text);
    free(entry);
    free(text);
    return 0;
}
