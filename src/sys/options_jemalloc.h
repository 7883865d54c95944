/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* jemalloc's settings: the program's variable malloc_conf, and MALLOC_CONF, which wins. */
#ifndef TC_SYS_OPTIONS_JEMALLOC_H
#define TC_SYS_OPTIONS_JEMALLOC_H

#include "sys/text.h"

/* What narenas asked for, or zero. The program may name that many arenas, whatever we use. */
extern TC_HIDDEN size_t tc_jemalloc_narenas;

/* Files were asked for by prof_final or lg_prof_interval, so their reader expects that format. */
extern TC_HIDDEN bool tc_jemalloc_format;

/* The purge thread was last asked for as background_thread, and not as purge_thread. */
extern TC_HIDDEN bool tc_jemalloc_owns_purge_thread;

/* Whether either source has any text. */
bool tc_options_has_jemalloc(void);

/* Applies the items that have a meaning here. Each bad item gets a message. */
void tc_options_load_jemalloc(void);

/* Names the items that have no effect here, and obeys abort_conf. The caller holds no lock. */
void tc_options_review_jemalloc(void);

/* Adds a line for each item that is bad or has no effect. */
void tc_options_help_jemalloc(struct tc_text *text);

/* In a forked child, turns background_thread off, as jemalloc does. */
void tc_options_jemalloc_after_fork(void);

#endif
