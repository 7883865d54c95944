/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syntax of TCALLOC_OPTIONS. */
#include "sys/log.h"
#include "sys/options.h"
#include "sys/words.h"

#include <signal.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define QUOTES "\"'"
#define SEPARATORS ",:;" BLANKS QUOTES

/* Even positions mean off. */
static const char *const SWITCH_WORDS[] = {"0",    "1",  "off", "on", "false",
                                           "true", "no", "yes", NULL};

static struct tc_word take_until(const char **cursor, const char *stops)
{
    struct tc_word word = {*cursor, strcspn(*cursor, stops)};
    *cursor += word.length;
    return word;
}

static const char *skip(const char *cursor, const char *characters)
{
    return cursor + strspn(cursor, characters);
}

static size_t nearest_choice(const char *const *choices, struct tc_word word)
{
    size_t best = 0;
    for (size_t i = 1; choices[i]; i++) {
        if (tc_word_distance(word, choices[i]) < tc_word_distance(word, choices[best]))
            best = i;
    }
    return best;
}

static const struct tc_option *nearest_option(struct tc_word name)
{
    const struct tc_option *best = tc_option_table;
    for (const struct tc_option *option = best + 1; option->name; option++) {
        if (tc_word_distance(name, option->name) < tc_word_distance(name, best->name))
            best = option;
    }
    return best;
}

static const char *const *choices_of(const struct tc_option *option)
{
    return option->type == TC_OPTION_SWITCH ? SWITCH_WORDS : option->choices;
}

static bool word_to_signal(struct tc_word word, size_t *number)
{
    static const char *const names[] = {
        [SIGHUP] = "sighup",   [SIGINT] = "sigint", [SIGQUIT] = "sigquit", [SIGUSR1] = "sigusr1",
        [SIGUSR2] = "sigusr2", [SIGURG] = "sigurg", [SIGPROF] = "sigprof", [SIGWINCH] = "sigwinch"};
    /* A handler that returned from one of these would run the faulting instruction for ever. */
    const uint64_t faults = 1 << SIGILL | 1 << SIGBUS | 1 << SIGFPE | 1 << SIGSEGV;
    for (*number = 0; *number < TC_COUNT_OF(names); ++*number) {
        const char *name = names[*number];
        if (name && (tc_word_is(word, name) || tc_word_is(word, name + strlen("sig"))))
            return true;
    }
    return tc_word_to_number(word, number) && *number < NSIG && !(faults >> *number % 64 & 1);
}

static bool set_value(const struct tc_option *option, struct tc_word word)
{
    size_t value = 0;
    switch (option->type) {
    case TC_OPTION_PATH:
        if (word.length == 0 || word.length >= TC_PATH_MAX)
            return false;
        *(char *)mempcpy(option->value, word.start, word.length) = '\0';
        return true;
    case TC_OPTION_NUMBER:
        if (!tc_word_to_number(word, &value) || value < option->least || value > option->most)
            return false;
        break;
    case TC_OPTION_SIZE:
        if (!tc_word_to_size(word, &value))
            return false;
        break;
    case TC_OPTION_SIGNAL:
        if (!word_to_signal(word, &value))
            return false;
        break;
    case TC_OPTION_SWITCH:
    case TC_OPTION_CHOICE:
        value = nearest_choice(choices_of(option), word);
        if (!tc_word_is(word, choices_of(option)[value]))
            return false;
        if (option->type == TC_OPTION_SWITCH)
            value %= 2;
        break;
    }
    tc_store((size_t *)option->value, value);
    return true;
}

static TC_PRINTF(1) void complain(const char *format, ...)
{
    struct tc_text text = {.sink = tc_stderr_sink};
    va_list arguments;
    va_start(arguments, format);
    tc_text_add(&text, "tcalloc: TCALLOC_OPTIONS: ");
    tc_text_add_list(&text, format, arguments);
    tc_text_put(&text, '\n');
    tc_text_flush(&text);
    va_end(arguments);
}

static void report_bad_value(const struct tc_option *option, struct tc_word word)
{
    struct tc_text text = {.sink = tc_stderr_sink};
    size_t number = 0;
    bool positive = tc_word_to_number(word, &number) && number > 0;
    tc_text_add(&text, "tcalloc: TCALLOC_OPTIONS: bad value '%.*s' for %s; ", TC_WORD(word),
                option->name);
    if (option->type == TC_OPTION_PATH)
        tc_text_add(&text, "give a path of 1 to %d bytes, with any quote closed", TC_PATH_MAX - 1);
    else if (option->type == TC_OPTION_NUMBER)
        tc_text_add(&text, "give a number from %zu to %zu", option->least, option->most);
    else if (option->type == TC_OPTION_SIZE)
        tc_text_add(&text, "give a size such as 4096, 512k, 64MiB or 1.5g");
    else if (option->type == TC_OPTION_SIGNAL)
        tc_text_add(&text, "give a signal that no fault raises, such as USR2 or 12");
    else
        tc_text_add(&text, "did you mean '%s'?",
                    choices_of(option)[option->type == TC_OPTION_SWITCH && positive
                                           ? 1
                                           : nearest_choice(choices_of(option), word)]);
    tc_text_put(&text, '\n');
    tc_text_flush(&text);
}

/* Takes a value, with its quotes if any. Returns false if a quote is left open. */
static bool take_value(const char **cursor, enum tc_option_type type, struct tc_word *value)
{
    const char quote[] = {**cursor, '\0'};
    if (*quote && strchr(QUOTES, *quote)) {
        const char *end = strchr(*cursor + 1, *quote);
        if (!end) {
            *value = take_until(cursor, ",");
            return false;
        }
        *value = (struct tc_word){*cursor + 1, (size_t)(end - *cursor - 1)};
        *cursor = end + 1;
    } else if (type == TC_OPTION_PATH) {
        *value = take_until(cursor, ",");
        while (value->length && strchr(BLANKS, value->start[value->length - 1]))
            value->length--;
    } else {
        *value = take_until(cursor, SEPARATORS);
        /* A unit may stand apart from its number. */
        const char *end = skip(*cursor, " ");
        take_until(&end, SEPARATORS);
        struct tc_word with_unit = {value->start, (size_t)(end - value->start)};
        size_t size;
        if (type == TC_OPTION_SIZE && tc_word_to_size(with_unit, &size)) {
            *value = with_unit;
            *cursor = end;
        }
    }
    return true;
}

/* "name:value" and "name value", as other allocators spell it; else a bare switch is on. */
static const char *parse_bare_name(const struct tc_option *option, const char *cursor)
{
    const char *end = skip(cursor, ":" BLANKS);
    struct tc_word value;
    if (option->type != TC_OPTION_PATH && take_value(&end, option->type, &value) &&
        set_value(option, value))
        return end;
    if (option->type == TC_OPTION_SWITCH)
        tc_store((size_t *)option->value, 1);
    else
        report_bad_value(option, (struct tc_word){cursor, 0});
    return cursor;
}

/* In "a= b=1", the word after the blank is the next item and not a's value. */
static const char *start_of_value(const char *cursor)
{
    const char *start = skip(cursor, BLANKS);
    return start[strcspn(start, "=" SEPARATORS)] == '=' ? cursor : start;
}

/* A path ends only at a comma, so it can swallow an option that was meant to follow it. */
static void warn_of_swallowed_option(const struct tc_option *option, struct tc_word path)
{
    const char *end = path.start + path.length;
    for (const char *cursor = path.start; cursor < end;) {
        take_until(&cursor, ",:;" BLANKS);
        cursor = skip(cursor, ":;" BLANKS);
        struct tc_word name = take_until(&cursor, ",=:;" BLANKS);
        const struct tc_option *other = nearest_option(name);
        if (cursor <= end && tc_word_is(name, other->name) &&
            (*cursor == '=' || (cursor == end && other->type == TC_OPTION_SWITCH))) {
            complain("'%.*s' is taken as part of the path for %s; put a comma before it, or quote "
                     "the path",
                     TC_WORD(name), option->name);
            return;
        }
        cursor = name.start;
    }
}

static const char *parse_item(const char *cursor)
{
    struct tc_word name = take_until(&cursor, "=" SEPARATORS);
    const struct tc_option *option = nearest_option(name);
    bool known = tc_word_is(name, option->name);
    if (!known)
        complain("unknown option '%.*s'; did you mean '%s'?", TC_WORD(name), option->name);
    const char *equals = skip(cursor, BLANKS);
    if (*equals != '=')
        return known ? parse_bare_name(option, cursor) : cursor;

    struct tc_word value;
    cursor = start_of_value(equals + 1);
    const char *start = cursor;
    bool whole = take_value(&cursor, known ? option->type : TC_OPTION_SIZE, &value);
    if (known && !(whole && set_value(option, value)))
        report_bad_value(option, value);
    else if (known && option->type == TC_OPTION_PATH && value.start == start)
        warn_of_swallowed_option(option, value);
    return cursor;
}

void tc_options_parse(const char *text)
{
    for (text = skip(text, SEPARATORS); *text; text = skip(text, SEPARATORS))
        text = parse_item(text);
}
