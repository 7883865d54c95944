/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting, trimming and mending user heaps. */
#include "user/whole.h"

#include "cache/registry.h"
#include "user/lanes.h"

#include <string.h>

/* Recounts a slab, and ends the place that a thread was giving a start or had taken one from. */
static void mend_slab(struct tc_user_slab *slab)
{
    slab->used = 0;
    for (size_t unit = 0, stop; (stop = tc_edge_next(slab, TC_STOP, unit + 1)) <= slab->units;
         unit = stop) {
        size_t start = tc_edge_next(slab, TC_START, unit);
        if (start < stop)
            slab->used += (uint16_t)(stop - start);
        else
            tc_edge_flip(slab, TC_STOP, stop);
    }
}

/* It leaves the lanes alone, which may be half changed. */
static void end_parked_places(struct tc_user_shard *shard)
{
    struct tc_user_slab *changing = shard->changing_slab;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        while (shard->parked_count[cls]) {
            struct tc_parked_place place = tc_parked_take(shard, cls);
            tc_edge_flip(tc_parked_slab(place), TC_STOP,
                         place.start + tc_classes[cls].size / TC_ALIGNMENT);
        }
    }
    shard->parked_classes = 0;
    shard->changing_slab = changing;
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
    end_parked_places(shard);
    if (shard->changing_heap)
        mend_heap(shard->changing_heap);
    shard->idle = -tc_user_heap_idle(shard->changing_heap);
    for (size_t place = 0; place < shard->count; place++)
        shard->idle += tc_user_heap_idle(shard->heaps[place]);
}

static void reset_shard(struct tc_user_shard *shard)
{
    if (tc_lock_is_held(&shard->lock) || (shard->bias.owner && tc_threads_at_work_in(&shard->bias)))
        mend_shard(shard);
    if (shard->bias.owner && shard->bias.owner != tc_thread_cache())
        shard->bias = (struct tc_bias){0};
}

/* One wait serves for all the owners. */
static void end_other_owners(void)
{
    uint64_t withdrawn = 0;
    _Static_assert(TC_USER_SHARDS <= 64, "a word has a bit for each");
    for (size_t i = 0; i < TC_USER_SHARDS; i++)
        withdrawn |= (uint64_t)tc_bias_withdraw(&tc_user_shards[i].bias) << i;
    if (withdrawn)
        tc_bias_await_stores();
    for (; withdrawn; withdrawn &= withdrawn - 1)
        tc_bias_await_owner(&tc_user_shards[tc_lowest_bit(withdrawn)].bias);
}

void tc_user_lock_step(enum tc_lock_step step)
{
    if (!tc_user_heaps_exist())
        return;
    tc_for_each_user_shard (shard) {
        if (step == TC_RESET_ALL)
            reset_shard(shard);
        tc_lock_step(&shard->lock, TC_RANK_USER_HEAPS, step);
    }
    if (step == TC_LOCK_ALL)
        end_other_owners();
}

size_t tc_user_idle_bytes(void)
{
    size_t idle = 0;
    if (tc_user_heaps_exist()) {
        tc_for_each_user_shard (shard)
            idle +=
                tc_load(&shard->idle) + tc_user_heap_idle(tc_load_acquire(&shard->changing_heap));
    }
    return idle;
}

/* The lock stays, so the spans go straight to their spaces, whose locks come later in the order. */
static size_t trim_heap(struct tc_user_heap *heap)
{
    size_t bytes = 0;
    tc_lanes_unpark(heap);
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
    /* This ends all other threads' ownership, with one wait. */
    if (!tc_holds_every_lock) {
        tc_user_lock_step(TC_LOCK_ALL);
        tc_user_lock_step(TC_UNLOCK_ALL);
    }
    tc_for_each_user_shard (shard) {
        for (size_t place = 0; place < tc_load(&shard->count); place++) {
            tc_user_lock_shard(shard);
            tc_user_turn_to(shard->heaps[place]);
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
