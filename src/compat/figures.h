/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Our statistics in jemalloc's terms. As there, they stand still until the epoch advances, so that
 * several reads fit together and cost one count. The callers hold no lock.
 *
 *   allocated <= active      resident = active + dirty + metadata
 */
#ifndef TC_COMPAT_FIGURES_H
#define TC_COMPAT_FIGURES_H

#include "heap/stats.h"

enum tc_figure {
    TC_ALLOCATED,
    TC_ACTIVE,
    TC_METADATA,
    TC_RESIDENT,
    TC_MAPPED,
    TC_RETAINED,
    TC_ACTIVE_PAGES,
    TC_DIRTY_PAGES,
    TC_THREADS,
    /* The rest take a walk over the slabs, and so date from the first that is read in an epoch. */
    TC_SMALL_BYTES,
    TC_LARGE_BYTES,
    /* These two are of a class. For the others, that is zero. */
    TC_LIVE_BLOCKS,
    TC_SLABS,
    TC_FIGURES
};

void tc_epoch_advance(void);
uint64_t tc_epoch(void);

/* Of all arenas together. */
size_t tc_figure(enum tc_figure figure, size_t cls);

/* Of a created arena, as it is now; or of arena 0, which has all the rest. Else false. */
bool tc_arena_figure(size_t index, enum tc_figure figure, size_t cls, uint64_t *value);

/* The bytes that hold blocks or are dirty, less the pages that have been purged inside slabs. */
size_t tc_bytes_unpurged(const struct tc_stats *stats);

#endif
