/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the readers of glibc's and jemalloc's settings. The input serves as each variable. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "soak/fuzz/fuzz.h"

static const char *const NAMES[][2] = {
    {"MALLOC_ARENA_MAX", "arena_max"},
    {"MALLOC_CHECK_", "check"},
    {"MALLOC_PERTURB_", "perturb"},
    {"MALLOC_TRIM_THRESHOLD_", "trim_threshold"},
    {"MALLOC_MMAP_THRESHOLD_", "mmap_threshold"},
    {"MALLOC_MMAP_MAX_", "mmap_max"},
};

/* Takes the entry, and frees it. */
static struct tc_options load(char *entry, char *other)
{
    struct tc_options options = load_options(entry, other);

    assert(options.arenas >= 1 && options.arenas <= TC_MAX_ARENAS && options.debug <= 1);
    free(entry);
    return options;
}

/* A variable means what its tunable does, and a value that draws a message changes nothing. */
static void check_value(const char *variable, const char *tunable, const char *value)
{
    struct tc_options defaults = load(NULL, NULL);
    struct tc_options expected = load(format("%s=%s", variable, value), NULL);
    size_t messages = message_count;

    assert(messages == 0 || (messages == 1 && same_options(&expected, &defaults)));
    if (strchr(value, ':'))
        return;
    load(format("GLIBC_TUNABLES=glibc.malloc.%s=%s", tunable, value), NULL);
    assert(same_options(&tc_options, &expected) && message_count == messages);
}

/* glibc reads a number as strtoul does in base 0. */
static void check_number(const char *value)
{
    char *end;
    size_t number = strtoul(value, &end, 0);

    if (isdigit((unsigned char)*value) && !*end && number <= PTRDIFF_MAX / 2)
        assert(load(format("MALLOC_TRIM_THRESHOLD_=%s", value), NULL).trim_threshold == number);
}

/* The last tunable wins over all before it and over the variable, and loses to our own option. */
static void check_precedence(const char *list)
{
    const char *const entry = "GLIBC_TUNABLES=%s:glibc.malloc.perturb=77";

    assert(load(format(entry, list), "MALLOC_PERTURB_=5").perturb == 77);
    assert(load(format(entry, list), "TCALLOC_OPTIONS=arenas=1").arenas == 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    load(format("GLIBC_TUNABLES=%s", text), NULL);
    load(format("MALLOC_CONF=%s", text), NULL);
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        check_value(NAMES[i][0], NAMES[i][1], text);
    check_number(text);
    check_precedence(text);
    free(text);
    return 0;
}
