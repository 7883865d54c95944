/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Putting blocks into a depot, and taking them out. */
#include "arena/depot.h"

#include "meta/records.h"
#include "sys/options.h"

#include <string.h>

static size_t capacity_bytes; /* of all depots */

size_t tc_depots_capacity(void)
{
    return tc_load(&capacity_bytes);
}

static void set_capacity(struct tc_depot *depot, size_t from, size_t to)
{
    depot->pool.keep = to;
    if (to != from) {
        tc_sharing_count(TC_GLOBAL_WRITES);
        tc_atomic_add(&capacity_bytes, (to - from) * depot->size);
    }
}

size_t tc_depot_offer(struct tc_depot *depot, size_t size, void *const *blocks, size_t count)
{
    tc_lock_acquire(&depot->lock, TC_RANK_SHELF);
    tc_store(&depot->size, (uint32_t)size);
    size_t taken = tc_min(count, tc_excess(depot->pool.keep, depot->count));
    if (taken && !depot->blocks)
        depot->blocks = tc_metadata_alloc(tc_most_cached(size) * sizeof *blocks);
    if (!depot->blocks)
        taken = 0;
    if (taken) {
        memcpy(depot->blocks + depot->count, blocks, taken * sizeof *blocks);
        tc_raise(&depot->count, taken);
    }
    tc_pool_note_spill(&depot->pool, count - taken);
    tc_store(&depot->in_use, true);
    tc_lock_release(&depot->lock, TC_RANK_SHELF);
    return taken;
}

static size_t take_newest(struct tc_depot *depot, void **end, size_t wanted)
{
    size_t count = tc_min(depot->count, wanted);
    tc_lower(&depot->count, count);
    tc_pool_note_level(&depot->pool, depot->count);
    if (count)
        memcpy(end - count, depot->blocks + depot->count, count * sizeof *end);
    return count;
}

size_t tc_depot_serve(struct tc_depot *depot, void **end, size_t wanted)
{
    struct tc_pool *pool = &depot->pool;
    tc_lock_acquire(&depot->lock, TC_RANK_SHELF);
    size_t count = take_newest(depot, end, wanted);
    size_t missed = count ? 0 : tc_pool_note_miss(pool, wanted);
    if (missed) {
        size_t budget = tc_load(&tc_options.cache_budget) / TC_DEPOTS_SHARE;
        size_t room = tc_excess(budget, tc_load(&capacity_bytes)) / depot->size;
        set_capacity(depot, pool->keep,
                     tc_min(pool->keep + tc_min(missed, room), tc_most_cached(depot->size)));
    }
    tc_lock_release(&depot->lock, TC_RANK_SHELF);
    return count;
}

size_t tc_depot_take(struct tc_depot *depot, void **end, size_t wanted)
{
    tc_lock_acquire(&depot->lock, TC_RANK_SHELF);
    size_t count = take_newest(depot, end, wanted);
    tc_lock_release(&depot->lock, TC_RANK_SHELF);
    return count;
}

size_t tc_depot_end_period(struct tc_depot *depot)
{
    struct tc_pool *pool = &depot->pool;
    tc_lock_acquire(&depot->lock, TC_RANK_SHELF);
    size_t before = pool->keep;
    size_t unused = tc_pool_end_period(pool, depot->count);
    set_capacity(depot, before, pool->keep);
    tc_store(&depot->in_use, depot->count || pool->spilled || pool->keep);
    tc_lock_release(&depot->lock, TC_RANK_SHELF);
    return unused;
}
