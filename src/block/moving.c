/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hint to move a block, for each kind that can gain by it. */
#include "block/moving.h"

#include "arena/pack.h"
#include "heap/upkeep.h"
#include "user/lanes.h"

/* In a class's own lane, every block has the alignment that its size gives it. */
static size_t alignment_of(const struct tc_block *block)
{
    return (size_t)1 << tc_lowest_bit((uintptr_t)block->start | block->size);
}

/* Shared lanes are small, and their gaps may fit nothing, so their blocks stay. */
static struct tc_user_slab *destination(struct tc_user_heap *heap, const struct tc_block *block)
{
    const struct tc_user_slab *slab = block->slab;
    size_t free = (size_t)(slab->units - slab->used) * TC_ALIGNMENT;
    if (slab->lane >= TC_SHARED_LANE || free < block->size ||
        tc_is_crowded(free, slab->units * TC_ALIGNMENT))
        return NULL;
    struct tc_user_slab *first = tc_lane_seek(heap, slab->lane, block->size, alignment_of(block));
    return first != slab && first && first->used ? first : NULL;
}

/* Blocks that have just been moved would count as in use, and leave gaps in a slab once filled. */
static void empty_bin(struct tc_cache *cache, size_t cls)
{
    while (cache && tc_bin_peek(cache, cls)) {
        void *block = tc_cache_pop(cache, cls);
        tc_arena_flush(NULL, cls, &block, 1);
    }
}

bool tc_block_should_move(const struct tc_block *block)
{
    bool helps = false;
    if (block->kind == TC_IN_HEAP) {
        struct tc_user_heap *heap = block->slab->member.heap;
        tc_user_lock(heap);
        helps = destination(heap, block);
        tc_user_unlock(heap);
    } else if (block->kind == TC_ORDINARY && tc_block_is_small(block) && tc_gate_try()) {
        helps = tc_pack_would_help(block->start, block->cls);
        tc_gate_leave();
    }
    return helps;
}

void *tc_block_packed_place(const struct tc_block *block)
{
    void *place = NULL;
    if (block->kind == TC_IN_HEAP) {
        struct tc_user_heap *heap = block->slab->member.heap;
        tc_user_lock(heap);
        struct tc_user_slab *slab = destination(heap, block);
        place = slab ? tc_lane_cut(heap->shard, heap, slab, block->size) : NULL;
        tc_user_unlock(heap);
    } else if (block->kind == TC_ORDINARY && tc_block_is_small(block) && tc_gate_try()) {
        empty_bin(tc_thread_cache(), block->cls);
        place = tc_pack_alloc(block->start, block->cls);
        tc_upkeep_count(tc_thread_cache(), block->size);
        tc_upkeep_review(block->size);
        tc_gate_leave();
    }
    return place;
}
