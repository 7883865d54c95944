/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Printing figures. Nothing here reads the heap or the options, so they may be another process's.
 */
#ifndef TC_STATS_FORMATS_H
#define TC_STATS_FORMATS_H

#include "stats/census.h"
#include "sys/text.h"

struct tc_summary {
    struct tc_stats stats;
    size_t most_arenas;
    bool show_guards;
    size_t guarded, unguarded;
};

struct tc_figures {
    struct tc_summary summary;
    long pid;
    size_t limit, soft_limit;
    bool have_footprint;
    struct tcalloc_footprint footprint;
    struct tcalloc_class_stats classes[TC_CENSUS_CLASSES];
};

/* No format lists such a class. */
TC_INLINE bool tc_class_is_empty(const struct tcalloc_class_stats *row)
{
    return !row->slabs && !row->live_blocks && !row->cached_blocks;
}

/* These leave the text to be flushed. */
void tc_figures_write(struct tc_text *text, const struct tc_figures *figures,
                      enum tcalloc_format format);
void tc_summary_write(struct tc_text *text, const struct tc_summary *summary);
void tc_prometheus_write(struct tc_text *text, const struct tc_figures *figures);

#endif
