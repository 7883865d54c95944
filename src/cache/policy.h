/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How large a cache and its bins may grow. Pure functions. */
#ifndef TC_CACHE_POLICY_H
#define TC_CACHE_POLICY_H

#include "meta/tables.h"

/* Larger bins go to the arena less often; smaller ones hand out blocks that lie closer together. */
#define TC_BIN_MOST_BLOCKS ((size_t)512)
#define TC_BIN_MOST_BYTES (256 * TC_KIB)

/* Medium blocks up to this size are rounded to a class, and cached. */
#define TC_CACHED_MAX (256 * TC_KIB)
#define TC_MEDIUM_STEPS 33
_Static_assert(TC_CLASS_BITS == 3 && TC_CACHED_MAX / TC_PAGE == 64, "64 pages are step 32");

TC_INLINE size_t tc_bin_most(size_t size)
{
    return tc_min(TC_BIN_MOST_BYTES / size, TC_BIN_MOST_BLOCKS);
}

/* The next capacity of a bin that has run empty or full. */
TC_INLINE size_t tc_bin_grown(size_t capacity, size_t size)
{
    size_t first = tc_max(tc_min(2 * TC_KIB / size, 16), 1);
    return tc_min(tc_max(2 * capacity, first), tc_bin_most(size));
}

/*
 * Whether a bin is worth growing, when it has just run empty or full `streak`
 * times in quick succession. Past a modest size, only a bin in heavy use is.
 */
TC_INLINE bool tc_bin_deserves_more(size_t capacity, size_t size, size_t streak)
{
    return capacity < 2 || capacity * size < 16 * TC_KIB || streak >= 6;
}

TC_INLINE bool tc_bin_is_in_heavy_use(size_t capacity, size_t calls_between_misses)
{
    return calls_between_misses <= 16 * capacity;
}

/* The medium part grows to hold this many blocks of a size that misses. */
#define TC_MEDIUM_MOST_BLOCKS 16

/* The array that a capacity needs. A bin outgrows at most two, which then lie unused. */
TC_INLINE size_t tc_bin_room(size_t capacity, size_t size)
{
    return tc_min(capacity <= 16 ? 16 : capacity <= 128 ? 128 : SIZE_MAX, tc_bin_most(size));
}

/*
 * Whether a flush emptied far more than it gave back. Then each block still in
 * the bin is likely to be the last that keeps its slab in use.
 */
TC_INLINE bool tc_bin_pins_slabs(size_t flushed_bytes, size_t emptied_bytes, size_t slab_size)
{
    return emptied_bytes > 2 * (flushed_bytes + slab_size);
}

/* While the caches together are this small, any part that misses may grow. */
TC_INLINE bool tc_budget_is_plentiful(size_t budget, size_t taken, size_t threads)
{
    return taken < budget / 8 && threads <= 8;
}

/* A thread that has been refused this often is busy, and not just passing through its start. */
#define TC_BUSY_REFUSALS 1024

/*
 * Whether a thread may hold `granted` of the budget when `taken` is out in all.
 * Each leaves four times its own share, so that many share evenly. Three quarters
 * are kept for busy threads, or those that did a little and slept would have it all.
 */
TC_INLINE bool tc_budget_allows(size_t budget, size_t taken, size_t granted, bool busy)
{
    return granted <= tc_min(tc_excess(busy ? budget : budget / 4, taken) / 4, budget / 8);
}

/*
 * What a thread may hold beyond its grant. Sleeping threads cannot be made to
 * give their shares back, so one that keeps being refused earns a little more.
 */
TC_INLINE size_t tc_budget_overdraft(size_t budget, size_t threads, size_t refusals)
{
    size_t most = budget / tc_max(threads, 128);
    return tc_min(8 * TC_KIB + 8 * refusals, most);
}

/* Calls between looks at the clock: the cost of a look, against noticing a quiet spell late. */
#define TC_TICK_LEAST_CALLS 8
#define TC_TICK_MOST_CALLS 512

/* The count until the next look, when the last `calls` took `elapsed_ms`. */
TC_INLINE long tc_calls_until_tick(long calls, uint64_t elapsed_ms)
{
    const uint64_t quiet_ms = 50;
    if (elapsed_ms >= quiet_ms || calls < TC_TICK_LEAST_CALLS)
        return TC_TICK_LEAST_CALLS;
    return calls < TC_TICK_MOST_CALLS ? 2 * calls : TC_TICK_MOST_CALLS;
}

#endif
