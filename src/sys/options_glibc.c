/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* glibc's settings that have a meaning here: as mallopt parameters, variables and tunables. */
#include "base/bits.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/words.h"

#include <limits.h>
#include <string.h>

/* mallopt's parameters. Not every C library's <malloc.h> has them. */
enum {
    MXFAST = 1,
    TRIM_THRESHOLD = -1,
    MMAP_THRESHOLD = -3,
    MMAP_MAX = -4,
    PERTURB = -6,
    ARENA_MAX = -8,
    CHECK = INT_MIN, /* ours: mallopt has no parameter for it */
};

/* Above this, glibc's mallopt fails. */
#define MOST_MXFAST 160

static const struct {
    const char *variable;
    const char *tunable;
    int parameter;
} SETTINGS[] = {
    {"MALLOC_ARENA_MAX", "glibc.malloc.arena_max", ARENA_MAX},
    {"MALLOC_CHECK_", "glibc.malloc.check", CHECK},
    {"MALLOC_PERTURB_", "glibc.malloc.perturb", PERTURB},
    {"MALLOC_TRIM_THRESHOLD_", "glibc.malloc.trim_threshold", TRIM_THRESHOLD},
    {"MALLOC_MMAP_THRESHOLD_", "glibc.malloc.mmap_threshold", MMAP_THRESHOLD},
    {"MALLOC_MMAP_MAX_", "glibc.malloc.mmap_max", MMAP_MAX},
};

bool tc_options_set_glibc(int parameter, long value)
{
    switch (parameter) {
    case MXFAST:
        return (size_t)value <= MOST_MXFAST;
    case TRIM_THRESHOLD:
        /* -1 turns trimming off. */
        tc_store(&tc_options.trim_threshold, tc_min((size_t)value, PTRDIFF_MAX / 2));
        return true;
    case MMAP_THRESHOLD:
        if (tc_load(&tc_options.mmap_threshold) != PTRDIFF_MAX)
            tc_store(&tc_options.mmap_threshold, tc_min((size_t)value, PTRDIFF_MAX / 2));
        return true;
    case MMAP_MAX:
        if (value == 0)
            tc_store(&tc_options.mmap_threshold, PTRDIFF_MAX);
        else if (tc_load(&tc_options.mmap_threshold) == PTRDIFF_MAX)
            tc_store(&tc_options.mmap_threshold, TC_UNSET);
        return true;
    case PERTURB:
        tc_store(&tc_options.perturb, (unsigned)value);
        return true;
    case ARENA_MAX:
        if (value > 0)
            tc_store(&tc_options.arenas, tc_min((size_t)value, TC_MAX_ARENAS));
        return true;
    default:
        return true;
    }
}

static bool word_to_value(struct tc_word word, size_t *value)
{
    if (tc_word_is(word, "_1")) {
        *value = SIZE_MAX;
        return true;
    }
    return tc_word_to_c_number(word, value) || tc_word_to_size(word, value);
}

static void apply(const char *name, int parameter, struct tc_word word)
{
    size_t value;
    if (word.length == 0)
        return;
    if (!word_to_value(word, &value))
        tc_log("%s: bad value '%.*s'; give a number", name, TC_WORD(word));
    else if (parameter == CHECK)
        tc_options.debug = value ? true : TC_UNSET;
    else
        tc_options_set_glibc(parameter, (long)value);
}

/* The value of the last "name=value" in a list separated by colons. */
static struct tc_word find_tunable(const char *list, const char *name)
{
    struct tc_word value = {list, 0};
    size_t length = strlen(name);
    while (*list) {
        size_t item = strcspn(list, ":");
        if (strncmp(list, name, length) == 0 && list[length] == '=')
            value = (struct tc_word){list + length + 1, item - length - 1};
        list += item + (list[item] == ':');
    }
    return value;
}

void tc_options_load_glibc(void)
{
    const char *tunables = tc_environment("GLIBC_TUNABLES");
    for (size_t i = 0; i < TC_COUNT_OF(SETTINGS); i++) {
        const char *value = tc_environment(SETTINGS[i].variable);
        if (value)
            apply(SETTINGS[i].variable, SETTINGS[i].parameter,
                  (struct tc_word){value, strlen(value)});
        if (tunables)
            apply(SETTINGS[i].tunable, SETTINGS[i].parameter,
                  find_tunable(tunables, SETTINGS[i].tunable));
    }
}
