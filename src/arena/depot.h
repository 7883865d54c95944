/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A depot holds blocks of one class that other threads have freed, just as they came, until a
 * thread of its arena refills. They pass from bin to bin, and never visit their slabs. The depot of
 * a medium class holds span records, and serves all the arenas that share a space.
 *
 * Each is a pool (base/pool.h), counted in blocks, with a lock of its own. Their capacities
 * together may be a share of cache_budget. The callers hold no lock.
 */
#ifndef TC_ARENA_DEPOT_H
#define TC_ARENA_DEPOT_H

#include "arena/policy.h"
#include "base/pool.h"
#include "sys/lock.h"

struct tc_depot {
    struct tc_lock lock; /* of a shelf's rank; no thread holds both */
    void **blocks;
    size_t count;
    uint32_t size; /* of its blocks, once it is in use */
    struct tc_pool pool;
    bool in_use; /* it has been offered a block; it is read with no lock, as is `count` */
} TC_LINE_ALIGNED;

/* What a depot or a bin may hold, of blocks of this size. */
TC_INLINE size_t tc_most_cached(size_t size)
{
    return size > TC_SMALL_MAX ? TC_SPAN_BIN_MOST_BYTES / size
                               : tc_min(TC_BIN_MOST_BYTES / size, TC_BIN_MOST_BLOCKS);
}

size_t tc_depots_capacity(void);

/* Takes as many of the first blocks as fit, and returns how many. */
size_t tc_depot_offer(struct tc_depot *depot, size_t size, void *const *blocks, size_t count);

/* Fills as tc_arena_refill does. An empty depot grows, if it has had to turn blocks away. */
size_t tc_depot_serve(struct tc_depot *depot, void **end, size_t wanted);

/* Fills in the same way, for a caller that is emptying it. */
size_t tc_depot_take(struct tc_depot *depot, void **end, size_t wanted);

/* Returns how many blocks it has not needed in this period, for the caller to take. */
size_t tc_depot_end_period(struct tc_depot *depot);

#endif
