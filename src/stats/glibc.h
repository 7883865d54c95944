/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics in the forms of malloc_stats and malloc_info. The callers hold no lock. */
#ifndef TC_STATS_GLIBC_H
#define TC_STATS_GLIBC_H

#include "sys/text.h"

/* Each reads the figures, prints them and flushes the text. */
void tc_print_malloc_stats(struct tc_text *text);
void tc_print_malloc_info(struct tc_text *text);

#endif
