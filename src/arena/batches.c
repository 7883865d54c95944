/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Putting blocks into a batch store, and taking them out. */
#include "arena/batches.h"

#include "arena/policy.h"

#include <string.h>

bool tc_batch_offer(struct tc_arena *arena, size_t cls, void *const *blocks, size_t count)
{
    struct tc_batch_store *store = &arena->shelves[cls].store;
    tc_arena_lock(arena);
    bool fits = store->count + count <= store->pool.keep;
    if (fits && !store->blocks)
        store->blocks = tc_metadata_alloc(tc_store_cap(tc_classes[cls].size) * sizeof(void *));
    bool taken = fits && store->blocks;
    if (taken) {
        memcpy(store->blocks + store->count, blocks, count * sizeof *blocks);
        tc_raise(&store->count, count);
        tc_raise(&arena->stored_bytes, count * tc_classes[cls].size);
    } else {
        tc_pool_note_spill(&store->pool, count);
    }
    tc_arena_unlock(arena);
    return taken;
}

size_t tc_batch_take(struct tc_arena *arena, size_t cls, void **end, size_t wanted)
{
    struct tc_batch_store *store = &arena->shelves[cls].store;
    size_t count = tc_min(store->count, wanted);
    tc_assert(tc_lock_is_mine(&arena->lock, TC_RANK_ARENA) && store->count <= TC_STORE_MOST_BLOCKS);
    if (count) {
        tc_lower(&store->count, count);
        tc_lower(&arena->stored_bytes, count * tc_classes[cls].size);
        tc_pool_note_level(&store->pool, store->count);
        memcpy(end - count, store->blocks + store->count, count * sizeof *end);
    }
    return count;
}

void tc_batch_note_miss(struct tc_arena *arena, size_t cls, size_t wanted)
{
    struct tc_pool *pool = &arena->shelves[cls].store.pool;
    if (pool->spilled)
        pool->keep = tc_min(pool->keep + tc_pool_note_miss(pool, wanted),
                            tc_store_cap(tc_classes[cls].size));
}
