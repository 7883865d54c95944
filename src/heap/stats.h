/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The heap's figures, in bytes. They are exact while other threads are still.
 *
 *   mapped = live + cached + slab_free + dirty + clean
 */
#ifndef TC_HEAP_STATS_H
#define TC_HEAP_STATS_H

#include "meta/classes.h"
#include "tcalloc.h"

struct tc_stats {
    size_t live;      /* usable sizes of the blocks that the program holds */
    size_t cached;    /* in thread caches and depots */
    size_t slab_free; /* the rest of the slabs */
    size_t dirty;
    size_t clean;
    size_t mapped;
    size_t huge; /* the part of `live` in mappings of their own */
    size_t huge_blocks;
    size_t cached_blocks; /* small ones */
    size_t free_blocks;   /* in slabs */
    size_t metadata;      /* address space, not in `mapped`; only what was written is resident */
    size_t held; /* the count in span/resident.h, of which the next three are the history */
    size_t peak, purged, refaulted;
    size_t threads;
    size_t arenas;
    struct tcalloc_arena_stats by_arena[TC_MAX_ARENAS];
};

/* To the heap, a debug block's red zones are live, and a guarded block is unknown. */
void tc_heap_stats(struct tc_stats *stats);

#endif
