/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* jemalloc's settings: the program's variable malloc_conf, and MALLOC_CONF, which wins. */
#ifndef TC_SYS_OPTIONS_JEMALLOC_H
#define TC_SYS_OPTIONS_JEMALLOC_H

#include "sys/text.h"

/* What narenas asked for, or zero. The program may name that many arenas, whatever we use. */
extern TC_HIDDEN size_t tc_jemalloc_narenas;

/* Applies those that have a meaning here. Each bad item gets a message. */
void tc_options_load_jemalloc(void);

/* Adds a line for each of the others. */
void tc_options_help_jemalloc(struct tc_text *text);

#endif
