/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings that jemalloc knows, the values that each takes, and which of them we honour. */
#ifndef TC_SYS_OPTIONS_JEMALLOC_TABLE_H
#define TC_SYS_OPTIONS_JEMALLOC_TABLE_H

#include "sys/words.h"

/* Those that we honour. The others have numbers from TC_JE_HONOURED up. */
enum {
    TC_JE_ABORT_CONF,
    TC_JE_NARENAS,
    TC_JE_BACKGROUND_THREAD,
    TC_JE_DIRTY_DECAY_MS,
    TC_JE_TCACHE,
    TC_JE_THP,
    TC_JE_JUNK,
    TC_JE_ZERO,
    TC_JE_STATS_PRINT,
    TC_JE_STATS_PRINT_OPTS,
    TC_JE_PROF,
    TC_JE_PROF_PREFIX,
    TC_JE_PROF_ACTIVE,
    TC_JE_PROF_FINAL,
    TC_JE_LG_PROF_SAMPLE,
    TC_JE_LG_PROF_INTERVAL,
    TC_JE_HONOURED
};

#define TC_JE_UNLISTED SIZE_MAX

enum tc_jemalloc_verdict {
    TC_JE_GOOD,      /* it is honoured, or asks for nothing that would not happen anyway */
    TC_JE_NO_EFFECT, /* jemalloc would have acted on it, and we do not */
    /* jemalloc refuses the rest too. */
    TC_JE_NO_VALUE,
    TC_JE_BAD_VALUE,
    TC_JE_UNKNOWN,
};

struct tc_jemalloc_item {
    struct tc_word text; /* all of "name:value" */
    enum tc_jemalloc_verdict verdict;
    size_t setting;
    struct tc_word value;
    size_t number; /* the value, or its place among the choices; -1 is TC_DECAY_NEVER */
};

struct tc_jemalloc_item tc_jemalloc_item_read(struct tc_word text);

#endif
