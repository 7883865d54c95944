/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Giving back what lies unused, in slices (sys/slice.h), with no thread of our own.
 *
 * A review holds the caps, and is due when the heap has grown or much has been freed. The rest
 * goes by the clock, at which a thread looks every few hundred calls. In each round, threads
 * shrink their own caches, and one visits the depots and the other caches. Every fourth
 * round ends a period for the slabs and the dirty spans, which cost page faults to get back.
 */
#ifndef TC_HEAP_UPKEEP_H
#define TC_HEAP_UPKEEP_H

#include "cache/cache.h"
#include "span/resident.h"

void tc_upkeep_tick(struct tc_cache *cache);
/* From outside the gate: counts as a tick, and returns true, if that would have nothing to do. */
bool tc_upkeep_skip_tick(struct tc_cache *cache);
void tc_upkeep_review_now(size_t own_bytes);

/* Counts a slow call. Large blocks count for more, since few such calls move much memory. */
TC_INLINE void tc_upkeep_count(struct tc_cache *cache, size_t size)
{
    if (cache && tc_cache_spend(cache, 1 + (long)(size / TC_SLAB_UNIT)) < 0)
        tc_upkeep_tick(cache);
}

/* After a slow call that has taken or freed so many bytes. */
TC_INLINE void tc_upkeep_review(size_t own_bytes)
{
    if (tc_unlikely(tc_load(&tc_review_is_due)))
        tc_upkeep_review_now(own_bytes);
}

uint64_t tc_upkeep_round_ms(void);

/* From outside the gate: does all that is due. */
void tc_upkeep_finish(void);

#endif
