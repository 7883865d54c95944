/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Putting blocks into a batch store, and taking them out. */
#include "arena/batches.h"

#include <string.h>

bool tc_batch_offer(struct tc_arena *arena, size_t cls, void *const *blocks, size_t count)
{
    struct tc_batch_store *store = &arena->shelves[cls].store;
    size_t bytes = count * tc_classes[cls].size;
    if (!tc_load(&store->open))
        return false;
    tc_arena_lock(arena);
    if (!store->blocks)
        store->blocks = tc_metadata_alloc(TC_BATCH_STORE_BLOCKS * sizeof(void *));
    bool taken = store->open && store->blocks && store->count + count <= TC_BATCH_STORE_BLOCKS &&
                 arena->stored_bytes + bytes <= TC_BATCH_STORE_BYTES;
    if (taken) {
        memcpy(store->blocks + store->count, blocks, count * sizeof *blocks);
        tc_raise(&store->count, (uint32_t)count);
        tc_raise(&arena->stored_bytes, bytes);
    } else {
        tc_store(&store->open, false);
    }
    tc_arena_unlock(arena);
    return taken;
}

size_t tc_batch_take(struct tc_arena *arena, size_t cls, void **end, size_t wanted)
{
    struct tc_batch_store *store = &arena->shelves[cls].store;
    size_t count = tc_min(store->count, wanted);
    tc_assert(tc_lock_is_mine(&arena->lock, TC_RANK_ARENA) &&
              store->count <= TC_BATCH_STORE_BLOCKS);
    if (count) {
        tc_lower(&store->count, (uint32_t)count);
        tc_lower(&arena->stored_bytes, count * tc_classes[cls].size);
        memcpy(end - count, store->blocks + store->count, count * sizeof *end);
    }
    return count;
}
