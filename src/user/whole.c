/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting, trimming and mending user heaps. */
#include "user/whole.h"

#include "user/lanes.h"

#include <string.h>

/* Recounts a slab, in which one block may have a start and no stop. */
static void mend_slab(struct tc_user_slab *slab)
{
    slab->used = 0;
    for (size_t start = 0; (start = tc_edge_next(slab, TC_START, start)) < slab->units; start++) {
        size_t stop = tc_edge_next(slab, TC_STOP, start + 1);
        if (stop > tc_min(tc_edge_next(slab, TC_START, start + 1), slab->units))
            tc_edge_flip(slab, TC_START, start);
        else
            slab->used += (uint16_t)(stop - start);
    }
}

/* Only the forward links and the bitmaps can be trusted. All else is made from them again. */
static void mend_heap(struct tc_user_heap *heap)
{
    heap->slab_bytes = heap->slab_live = heap->kept_bytes = 0;
    memset(heap->shared_bytes, 0, sizeof heap->shared_bytes);
    memset(heap->lanes, 0, sizeof heap->lanes);
    for (struct tc_member **back = &heap->members, *member; (member = *back);) {
        if (!tc_member_is_tied(member)) {
            *back = member->next;
            continue;
        }
        member->back = back;
        back = &member->next;
        struct tc_user_slab *slab = tc_member_slab(member);
        if (!slab)
            continue;
        if (slab == heap->shard->changing_slab)
            mend_slab(slab);
        slab->kept = false;
        tc_lane_add(heap, slab);
        heap->slab_bytes += tc_user_slab_span(slab)->size;
        heap->slab_live += slab->used * TC_ALIGNMENT;
        if (slab->lane >= TC_SHARED_LANE)
            heap->shared_bytes[slab->lane - TC_SHARED_LANE] += slab->units * TC_ALIGNMENT;
    }
}

static void mend_shard(struct tc_user_shard *shard)
{
    memset(shard->records, 0, sizeof shard->records);
    if (shard->changing_heap)
        mend_heap(shard->changing_heap);
    shard->idle = 0;
    for (size_t place = 0; place < shard->count; place++)
        shard->idle += shard->heaps[place]->slab_bytes - shard->heaps[place]->slab_live;
}

void tc_user_lock_step(enum tc_lock_step step)
{
    if (!tc_user_heaps_exist())
        return;
    tc_for_each_user_shard (shard) {
        if (step == TC_RESET_ALL && tc_lock_is_held(&shard->lock))
            mend_shard(shard);
        tc_lock_step(&shard->lock, TC_RANK_USER_HEAPS, step);
    }
}

size_t tc_user_idle_bytes(void)
{
    size_t idle = 0;
    if (tc_user_heaps_exist()) {
        tc_for_each_user_shard (shard)
            idle += tc_load(&shard->idle);
    }
    return idle;
}

/* The lock stays, so the spans go straight to their spaces, whose locks come later in the order. */
static size_t trim_heap(struct tc_user_heap *heap)
{
    size_t bytes = 0;
    for (struct tc_member *member = heap->members, *next; member; member = next) {
        struct tc_user_slab *slab = tc_member_slab(member);
        next = member->next;
        /* A fork may be waiting for this thread, while others already use the side heap. */
        if (!slab || tc_load(&tc_user_slab_span(slab)->space) == TC_SIDE_SPACE)
            continue;
        if (slab->used) {
            bytes += tc_user_slab_purge(slab);
        } else {
            struct tc_spent_slab spent = tc_lane_drop(heap, slab);
            bytes += spent.span->size - spent.purged;
            tc_heap_free_part_purged(spent.span, spent.purged);
        }
    }
    return bytes;
}

size_t tc_user_trim(void)
{
    size_t bytes = 0;
    if (!tc_user_heaps_exist())
        return 0;
    tc_for_each_user_shard (shard) {
        for (size_t place = 0; place < tc_load(&shard->count); place++) {
            tc_user_lock_shard(shard);
            tc_user_announce(&shard->changing_heap, shard->heaps[place]);
            bytes += trim_heap(shard->heaps[place]);
            tc_user_unlock_shard(shard);
        }
    }
    return bytes;
}

void tc_user_slab_count(const struct tc_user_slab *slab, size_t blocks[TC_CLASSES])
{
    tc_for_each_user_block (run, slab)
        blocks[tc_class_of(tc_min(tc_run_bytes(run), TC_SMALL_MAX))]++;
}
