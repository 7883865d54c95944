/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps on a cache and its parts, and how often it looks at the clock. Pure functions. */
#ifndef TC_CACHE_POLICY_H
#define TC_CACHE_POLICY_H

#include "arena/depot.h"

/* A request for a span may take one from so many bins further up, at the most. */
#define TC_SPAN_REACH 2

/* The classes' bins are followed by a few that stay empty, so that a search may run past the
 * largest class, and then by the one for a larger size that its thread asks for again and again. */
#define TC_NO_BIN TC_ALL_CLASSES
#define TC_REPEATED_BIN (TC_ALL_CLASSES + TC_SPAN_REACH)
#define TC_BINS (TC_REPEATED_BIN + 1)

/* A bin's first array. It outgrows at most two, which then lie unused. */
#define TC_BIN_FIRST_ROOM ((size_t)16)

TC_INLINE size_t tc_bin_room(size_t capacity, size_t size)
{
    size_t room = TC_BIN_FIRST_ROOM;
    while (room < capacity)
        room *= 16;
    return tc_min(room, tc_max(tc_most_cached(size), TC_BIN_FIRST_ROOM));
}

/* The next capacity of a bin that has run empty or full. Past a batch, it grows only by misses. */
TC_INLINE size_t tc_bin_grown(size_t capacity, size_t size, size_t missed)
{
    size_t first = tc_max(tc_min(TC_PAGE / size, TC_BIN_FIRST_ROOM), 1);
    size_t batch = tc_min(tc_max(2 * capacity, first), TC_BATCH_BYTES / size);
    return tc_min(tc_max(capacity + missed, batch), tc_most_cached(size));
}

/* A bin of spans grows only by misses, and up to this. `share` is tc_cache_share's. */
TC_INLINE size_t tc_most_in_span_bin(size_t size, size_t share)
{
    size_t most = size > TC_CACHED_MAX ? 1 : tc_most_cached(size);
    return tc_min(tc_max(share / TC_SPAN_BIN_SHARE / size, 1), most);
}

/*
 * What one cache's bins may hold. That is an equal share, with one left for the next thread, and
 * more in a large heap. Or it is half of what the others leave, which is no more if all want
 * theirs.
 */
TC_INLINE size_t tc_cache_share(size_t budget, size_t live, size_t threads_awake,
                                size_t held_by_others)
{
    size_t usual = budget / TC_BUDGET_PARTS;
    size_t for_bins = tc_min(tc_max(usual, live / TC_CACHED_SHARE), budget);
    return tc_max(for_bins / (threads_awake + 1), tc_excess(usual, held_by_others) / 2);
}

/* What a cache costs the budget. All threads write that one count, so it changes in large steps. */
TC_INLINE size_t tc_cache_charge(size_t held)
{
    size_t power_of_two = (size_t)1 << tc_highest_bit(2 * tc_max(held, 1) - 1);
    return tc_round_up(held, tc_min(power_of_two, TC_MOST_CHARGE_STEP));
}

TC_INLINE bool tc_cache_is_within(size_t share, size_t held, size_t for_spans)
{
    return held - for_spans <= share &&
           for_spans <= tc_min((TC_BUDGET_PARTS - 1) * share, TC_MOST_IN_SPAN_BINS);
}

/* The calls until the clock is read again, when the last `calls` took `elapsed_ms`. */
TC_INLINE long tc_calls_until_tick(long calls, uint64_t elapsed_ms)
{
    if (elapsed_ms >= TC_QUIET_MS || calls < TC_TICK_LEAST_CALLS)
        return TC_TICK_LEAST_CALLS;
    return calls < TC_TICK_MOST_CALLS ? 2 * calls : TC_TICK_MOST_CALLS;
}

#endif
