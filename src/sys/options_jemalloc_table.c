/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of jemalloc 5.3's settings, and judging one item by it. */
#include "sys/options_jemalloc_table.h"

#include "sys/options.h"

#include <string.h>

enum type {
    NUMBER,
    LIMIT, /* a number, or -1 for none */
    ARENAS,
    TEXT,
    /* The rest are choices. */
    SWITCH,
    THP,
    JUNK,
    METADATA_THP,
    DSS,
    PERCPU,
    ZERO_REALLOC,
    TYPES
};

/* The tables hold no pointers, so that a program which sets nothing never touches their pages. */
static const char CHOICES[TYPES][5][10] = {
    [SWITCH] = {"false", "true"},
    [THP] = {"never", "always", "default"},
    [JUNK] = {"false", "true", "alloc", "free"},
    [METADATA_THP] = {"disabled", "auto", "always"},
    [DSS] = {"disabled", "primary", "secondary"},
    [PERCPU] = {"disabled", "percpu", "phycpu"},
    [ZERO_REALLOC] = {"alloc", "free", "abort"},
};

/* As a setting's `harmless` value, this says that we do what any of its values asks for. */
#define ANY "*"

static const struct setting {
    char name[32];
    uint8_t type;
    char harmless[10]; /* of one that is not honoured: mostly, what jemalloc has by default */
} SETTINGS[] = {
    [TC_JE_ABORT_CONF] = {"abort_conf", SWITCH, ANY},
    [TC_JE_NARENAS] = {"narenas", ARENAS, ANY},
    [TC_JE_BACKGROUND_THREAD] = {"background_thread", SWITCH, ANY},
    [TC_JE_DIRTY_DECAY_MS] = {"dirty_decay_ms", LIMIT, ANY},
    [TC_JE_TCACHE] = {"tcache", SWITCH, ANY},
    [TC_JE_THP] = {"thp", THP, ANY},
    [TC_JE_JUNK] = {"junk", JUNK, ANY},
    [TC_JE_ZERO] = {"zero", SWITCH, ANY},
    [TC_JE_STATS_PRINT] = {"stats_print", SWITCH, ANY},
    [TC_JE_STATS_PRINT_OPTS] = {"stats_print_opts", TEXT, ANY},
    [TC_JE_PROF] = {"prof", SWITCH, ANY},
    [TC_JE_PROF_PREFIX] = {"prof_prefix", TEXT, ANY},
    [TC_JE_PROF_ACTIVE] = {"prof_active", SWITCH, ANY},
    [TC_JE_PROF_FINAL] = {"prof_final", SWITCH, ANY},
    [TC_JE_LG_PROF_SAMPLE] = {"lg_prof_sample", NUMBER, ANY},
    [TC_JE_LG_PROF_INTERVAL] = {"lg_prof_interval", LIMIT, ANY},
    /* A profile always has the totals, and there is never more than one thread. */
    [TC_JE_HONOURED] = {"prof_accum", SWITCH, ANY},
    {"max_background_threads", NUMBER, ANY},
    /* Checks and messages. */
    {"abort", SWITCH, "false"},
    {"confirm_conf", SWITCH, "false"},
    {"experimental_infallible_new", SWITCH, "false"},
    {"lg_san_uaf_align", LIMIT, "-1"},
    {"san_guard_large", NUMBER, "0"},
    {"san_guard_small", NUMBER, "0"},
    {"stats_interval", LIMIT, "-1"},
    {"stats_interval_opts", TEXT, ""},
    {"utrace", SWITCH, "false"},
    {"xmalloc", SWITCH, "false"},
    {"zero_realloc", ZERO_REALLOC, "free"},
    /* The profile. */
    {"prof_gdump", SWITCH, "false"},
    {"prof_leak", SWITCH, "false"},
    {"prof_leak_error", SWITCH, "false"},
    {"prof_log", SWITCH, "false"},
    {"prof_recent_alloc_max", LIMIT, "0"},
    {"prof_stats", SWITCH, "false"},
    {"prof_sys_thread_name", SWITCH, "false"},
    {"prof_thread_active_init", SWITCH, "true"},
    {"prof_time_resolution", TEXT, "default"},
    {"prof_unbias", SWITCH, "true"},
    /* Arenas and pages. */
    {"bin_shards", TEXT, ""},
    {"cache_oblivious", SWITCH, "true"},
    {"dss", DSS, "secondary"},
    {"lg_extent_max_active_fit", NUMBER, "6"},
    {"metadata_thp", METADATA_THP, "disabled"},
    {"mutex_max_spin", LIMIT, "600"},
    {"muzzy_decay_ms", LIMIT, "0"},
    {"narenas_ratio", TEXT, "4"},
    {"oversize_threshold", NUMBER, "8388608"},
    {"percpu_arena", PERCPU, "disabled"},
    {"retain", SWITCH, "true"},
    {"slab_sizes", TEXT, "default"},
    {"trust_madvise", SWITCH, "false"},
    /* Thread caches. */
    {"lg_tcache_flush_large_div", NUMBER, "1"},
    {"lg_tcache_flush_small_div", NUMBER, "1"},
    {"lg_tcache_max", NUMBER, "15"},
    {"lg_tcache_nslots_mul", TEXT, "1"},
    {"tcache_gc_delay_bytes", NUMBER, "0"},
    {"tcache_gc_incr_bytes", NUMBER, "65536"},
    {"tcache_max", NUMBER, "32768"},
    {"tcache_nslots_large", NUMBER, "20"},
    {"tcache_nslots_small_max", NUMBER, "200"},
    {"tcache_nslots_small_min", NUMBER, "20"},
    /* The allocator of huge pages. Its other settings act only once the first has turned it on. */
    {"hpa", SWITCH, "false"},
    {"hpa_dirty_mult", TEXT, ANY},
    {"hpa_hugification_threshold", NUMBER, ANY},
    {"hpa_hugify_delay_ms", NUMBER, ANY},
    {"hpa_min_purge_interval_ms", NUMBER, ANY},
    {"hpa_sec_batch_fill_extra", NUMBER, ANY},
    {"hpa_sec_bytes_after_flush", NUMBER, ANY},
    {"hpa_sec_max_alloc", NUMBER, ANY},
    {"hpa_sec_max_bytes", NUMBER, ANY},
    {"hpa_sec_nshards", NUMBER, ANY},
    {"hpa_slab_max_alloc", NUMBER, ANY},
};

static bool read_value(enum type type, struct tc_word value, size_t *number)
{
    if (type >= SWITCH) {
        while (*CHOICES[type][*number] && !tc_word_is(value, CHOICES[type][*number]))
            ++*number;
        return *CHOICES[type][*number];
    }
    if (type == TEXT)
        return value.length < TC_PATH_MAX;
    if (type == ARENAS && tc_word_is(value, "default"))
        return true;
    if (type == LIMIT && tc_word_is(value, "_1")) {
        *number = TC_DECAY_NEVER;
        return true;
    }
    return tc_word_to_c_number(value, number) && *number < TC_DECAY_NEVER &&
           (*number || type != ARENAS);
}

static bool is_harmless(const struct setting *setting, struct tc_word value)
{
    size_t length = strlen(setting->harmless);
    return strcmp(setting->harmless, ANY) == 0 ||
           (value.length == length && memcmp(value.start, setting->harmless, length) == 0);
}

/* jemalloc does not abort for such a name, even one that it does not know. */
static bool is_experimental(struct tc_word name)
{
    const char prefix[] = "experimental_";
    return name.length >= sizeof prefix && memcmp(name.start, prefix, sizeof prefix - 1) == 0;
}

struct tc_jemalloc_item tc_jemalloc_item_read(struct tc_word text)
{
    struct tc_jemalloc_item item = {text, TC_JE_NO_VALUE, .setting = TC_JE_UNLISTED};
    const char *colon = memchr(text.start, ':', text.length);
    if (!colon)
        return item;
    size_t name_length = (size_t)(colon - text.start);
    struct tc_word name = tc_word_trim((struct tc_word){text.start, name_length});
    item.value = tc_word_trim((struct tc_word){colon + 1, text.length - name_length - 1});
    item.verdict = is_experimental(name) ? TC_JE_NO_EFFECT : TC_JE_UNKNOWN;
    for (size_t i = 0; i < TC_COUNT_OF(SETTINGS); i++) {
        if (!tc_word_is(name, SETTINGS[i].name))
            continue;
        item.setting = i;
        if (!read_value(SETTINGS[i].type, item.value, &item.number))
            item.verdict = TC_JE_BAD_VALUE;
        else
            item.verdict = is_harmless(&SETTINGS[i], item.value) ? TC_JE_GOOD : TC_JE_NO_EFFECT;
    }
    return item;
}
