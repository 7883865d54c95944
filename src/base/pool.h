/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one model for every pool of cached blocks, which is a bin or a depot. Amounts are in blocks.
 *
 *   1. A miss that the pool would have served, had it kept more, makes it grow.
 *   2. What it did not need in a whole period goes back.
 *   3. Its owner applies one cap.
 *
 * These functions are pure, and all zeroes is a pool that keeps nothing.
 */
#ifndef TC_BASE_POOL_H
#define TC_BASE_POOL_H

#include "base/tuning.h"

struct tc_pool {
    size_t keep;    /* how much it may hold */
    size_t low;     /* the least that it has held in this period */
    size_t spilled; /* what it has let go lately, and not yet missed */
};

TC_INLINE void tc_pool_note_level(struct tc_pool *pool, size_t level)
{
    pool->low = tc_min(pool->low, level);
}

TC_INLINE void tc_pool_note_spill(struct tc_pool *pool, size_t amount)
{
    pool->spilled += amount;
}

/* A request for `wanted` found too little. Returns how much more to keep, if the cap allows. */
TC_INLINE size_t tc_pool_note_miss(struct tc_pool *pool, size_t wanted)
{
    size_t missed = tc_min(wanted, pool->spilled);
    pool->spilled -= missed;
    return missed;
}

/* Ends a period at this level. Returns what went unused, for the owner to give back. */
TC_INLINE size_t tc_pool_end_period(struct tc_pool *pool, size_t level)
{
    size_t unused = tc_min(pool->low, level);
    size_t keep = tc_excess(pool->keep, unused);
    pool->low = level - unused;
    pool->keep =
        keep - tc_round_up(tc_excess(keep, pool->low), TC_EMPTY_ROOM_SHARE) / TC_EMPTY_ROOM_SHARE;
    pool->spilled = pool->spilled / 2 + unused;
    return unused;
}

#endif
