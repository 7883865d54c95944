/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Putting blocks into a batch store, and taking them out. */
#include "arena/batches.h"

#include "arena/policy.h"

#include <string.h>

size_t tc_batch_offer(struct tc_shelf *shelf, void *const *blocks, size_t count)
{
    struct tc_batch_store *store = &shelf->store;
    size_t cap = tc_store_cap(tc_classes[tc_shelf_class(shelf)].size);
    tc_shelf_lock(shelf);
    size_t taken = tc_min(count, tc_excess(store->pool.keep, store->count));
    if (taken && !store->blocks && !(store->blocks = tc_metadata_alloc(cap * sizeof *blocks)))
        taken = 0;
    if (taken) {
        memcpy(store->blocks + store->count, blocks, taken * sizeof *blocks);
        tc_raise(&store->count, taken);
    }
    tc_pool_note_spill(&store->pool, count - taken);
    tc_shelf_unlock(shelf);
    return taken;
}

size_t tc_batch_take(struct tc_shelf *shelf, void **end, size_t wanted)
{
    struct tc_batch_store *store = &shelf->store;
    size_t count = tc_min(store->count, wanted);
    tc_assert(tc_lock_is_mine(&shelf->lock, TC_RANK_SHELF) && store->count <= TC_STORE_MOST_BLOCKS);
    if (count) {
        tc_lower(&store->count, count);
        tc_pool_note_level(&store->pool, store->count);
        memcpy(end - count, store->blocks + store->count, count * sizeof *end);
    }
    return count;
}

void tc_batch_note_miss(struct tc_shelf *shelf, size_t wanted)
{
    struct tc_pool *pool = &shelf->store.pool;
    if (pool->spilled)
        pool->keep = tc_min(pool->keep + tc_pool_note_miss(pool, wanted),
                            tc_store_cap(tc_classes[tc_shelf_class(shelf)].size));
}
