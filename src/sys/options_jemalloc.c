/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading lists such as "narenas:4,background_thread:true". */
#include "sys/options_jemalloc.h"

#include "base/bits.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/words.h"

#include <string.h>

/* As `perturb`, these fill new blocks with 0xa5 and with zeroes. */
#define JUNK_FREED 0x5a
#define ZERO_FREED 0xff

/* Weak, so that the program's own takes its place. */
TC_EXPORT __attribute__((weak)) const char *malloc_conf;

size_t tc_jemalloc_narenas;

enum name {
    NARENAS,
    BACKGROUND_THREAD,
    DIRTY_DECAY_MS,
    TCACHE,
    THP,
    JUNK,
    ZERO,
    STATS_PRINT,
    STATS_PRINT_OPTS,
    PROF,
    PROF_PREFIX,
    PROF_ACTIVE,
    LG_PROF_SAMPLE,
    NAMES
};

enum type { CHOICE, NUMBER, TIME, TEXT };

static const char *const SWITCH[] = {"false", "true", NULL};
static const char *const THP_MODES[] = {"never", "always", "default", NULL};
static const char *const JUNK_MODES[] = {"false", "true", "alloc", "free", NULL};

static const struct {
    const char *name;
    enum type type;
    const char *const *choices;
} SETTINGS[NAMES] = {
    [NARENAS] = {"narenas", NUMBER, NULL},
    [BACKGROUND_THREAD] = {"background_thread", CHOICE, SWITCH},
    [DIRTY_DECAY_MS] = {"dirty_decay_ms", TIME, NULL},
    [TCACHE] = {"tcache", CHOICE, SWITCH},
    [THP] = {"thp", CHOICE, THP_MODES},
    [JUNK] = {"junk", CHOICE, JUNK_MODES},
    [ZERO] = {"zero", CHOICE, SWITCH},
    [STATS_PRINT] = {"stats_print", CHOICE, SWITCH},
    [STATS_PRINT_OPTS] = {"stats_print_opts", TEXT, NULL},
    [PROF] = {"prof", CHOICE, SWITCH},
    [PROF_PREFIX] = {"prof_prefix", TEXT, NULL},
    [PROF_ACTIVE] = {"prof_active", CHOICE, SWITCH},
    [LG_PROF_SAMPLE] = {"lg_prof_sample", NUMBER, NULL},
};

/* Items that ask for what libtcalloc does anyway. */
static const char *const ALWAYS_SO[] = {"muzzy_decay_ms:0", "prof_final:true", "zero_realloc:free"};

struct value {
    bool given;
    size_t number; /* or the place of a choice */
    struct tc_word text;
};

/* The last value of each setting, since some act only together. */
struct reading {
    struct value values[NAMES];
    struct tc_text *help; /* if set, ignored items are listed here, and bad ones get no message */
};

static bool read_value(enum name name, struct value *value)
{
    struct tc_word text = value->text;
    const char *const *choices = SETTINGS[name].choices;
    switch (SETTINGS[name].type) {
    case CHOICE:
        while (choices[value->number] && !tc_word_is(text, choices[value->number]))
            value->number++;
        return choices[value->number];
    case TEXT:
        return text.length < TC_PATH_MAX;
    default:
        if (name == NARENAS && tc_word_is(text, "default"))
            return true;
        if (SETTINGS[name].type == TIME && tc_word_is(text, "_1")) {
            value->number = TC_DECAY_NEVER;
            return true;
        }
        return tc_word_to_c_number(text, &value->number) && value->number < TC_DECAY_NEVER;
    }
}

static bool is_always_so(struct tc_word item)
{
    for (size_t i = 0; i < TC_COUNT_OF(ALWAYS_SO); i++) {
        if (tc_word_is(item, ALWAYS_SO[i]))
            return true;
    }
    return false;
}

static void read_item(struct reading *reading, const char *source, struct tc_word item)
{
    const char *colon = memchr(item.start, ':', item.length);
    struct tc_word key = {item.start, colon ? (size_t)(colon - item.start) : item.length};
    enum name name = 0;
    while (name < NAMES && !tc_word_is(tc_word_trim(key), SETTINGS[name].name))
        name++;
    if (colon && name < NAMES) {
        struct tc_word text = {colon + 1, item.length - key.length - 1};
        struct value value = {true, 0, tc_word_trim(text)};
        if (read_value(name, &value)) {
            reading->values[name] = value;
            return;
        }
    }
    if (reading->help && !is_always_so(item))
        tc_text_add(reading->help, "  ignored in %s: %.*s\n", source, TC_WORD(item));
    else if (!reading->help && !colon)
        tc_log("%s: '%.*s' has no value; write name:value", source, TC_WORD(item));
    else if (!reading->help && name < NAMES)
        tc_log("%s: bad value in '%.*s'", source, TC_WORD(item));
}

static void read_list(struct reading *reading, const char *source, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        struct tc_word item = tc_word_trim((struct tc_word){list, length});
        if (item.length)
            read_item(reading, source, item);
        list += length + (list[length] == ',');
    }
}

static void read_all(struct reading *reading)
{
    read_list(reading, "malloc_conf", malloc_conf);
    read_list(reading, "MALLOC_CONF", tc_environment("MALLOC_CONF"));
}

static void take(size_t *option, struct value value)
{
    if (value.given)
        *option = value.number;
}

static void apply_profile(const struct value *values)
{
    const size_t most_bits = 40;
    struct tc_word prefix = values[PROF_PREFIX].text;
    if (values[LG_PROF_SAMPLE].given)
        tc_options.profile_interval = (size_t)1 << tc_min(values[LG_PROF_SAMPLE].number, most_bits);
    if (!values[PROF].number)
        return;
    if (!prefix.length)
        prefix = (struct tc_word){"jeprof", strlen("jeprof")};
    *(char *)mempcpy(tc_options.profile, prefix.start, prefix.length) = '\0';
    take(&tc_options.profile_active, values[PROF_ACTIVE]);
}

void tc_options_load_jemalloc(void)
{
    struct reading reading = {0};
    const struct value *values = reading.values;
    read_all(&reading);
    tc_jemalloc_narenas = values[NARENAS].number;
    if (tc_jemalloc_narenas)
        tc_options.arenas = tc_min(tc_jemalloc_narenas, TC_MAX_ARENAS);
    take(&tc_options.purge_thread, values[BACKGROUND_THREAD]);
    take(&tc_options.decay_ms, values[DIRTY_DECAY_MS]);
    take(&tc_options.stats, values[STATS_PRINT]);
    if (values[TCACHE].given && !values[TCACHE].number)
        tc_options.cache_budget = 0;
    if (!tc_word_is(values[THP].text, "default"))
        take(&tc_options.huge_pages, values[THP]);
    if (values[JUNK].number || values[ZERO].number)
        tc_options.perturb = values[ZERO].number ? ZERO_FREED : JUNK_FREED;
    struct tc_word letters = values[STATS_PRINT_OPTS].text;
    if (letters.length && memchr(letters.start, 'J', letters.length))
        tc_options.stats_format = TC_STATS_JSON;
    apply_profile(values);
}

void tc_options_help_jemalloc(struct tc_text *text)
{
    read_all(&(struct reading){.help = text});
}
