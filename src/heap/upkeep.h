/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Giving back what lies unused, with no thread of our own.
 *
 * Every few hundred calls, a thread looks at the clock. Once a period it shrinks
 * its own cache, and one thread sweeps what they all share.
 */
#ifndef TC_HEAP_UPKEEP_H
#define TC_HEAP_UPKEEP_H

#include "cache/cache.h"

void tc_upkeep_tick(struct tc_cache *cache);

/* Counts a slow call. Large blocks count for more, since few such calls move much memory. */
TC_INLINE void tc_upkeep_count(struct tc_cache *cache, size_t size)
{
    if (cache && tc_cache_spend(cache, 1 + (long)(size / (64 * TC_KIB))) < 0)
        tc_upkeep_tick(cache);
}

/* Sweeps the shared state, if a period has passed since anyone did. */
void tc_upkeep_sweep(void);

/* For a thread outside the gate that has held a space's lock: frees what had to wait for it. */
void tc_upkeep_after_reading(void);

/* Returns to the slabs and spaces all the free blocks that this thread can reach. */
void tc_heap_gather(struct tc_cache *cache);

/* Gives back all that it can, but for `keep` bytes. Returns the bytes given back. */
size_t tc_heap_trim(struct tc_cache *cache, size_t keep);

#endif
