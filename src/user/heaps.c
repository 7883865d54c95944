/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Creating and retiring user heaps. */
#include "user/heaps.h"

#include "arena/entries.h"
#include "base/shown.h"
#include "user/lanes.h"

#include <string.h>

#define FIRST_ROOM 8

struct tc_user_shard tc_user_shards[TC_USER_SHARDS];
bool tc_user_heaps_are_used;
TC_SHOW(tc_user_shards);
TC_SHOW(tc_user_heaps_are_used);

/* Whoever holds every lock has the side heap's, and so unlocks just the shards that it locked. */
static TC_COLD void begin_use(void)
{
    tc_gate_notice_child(false);
    tc_side_lock_step(TC_LOCK_ALL);
    tc_entries_expect_unlisted_slabs();
    tc_store(&tc_user_heaps_are_used, true);
    tc_side_lock_step(TC_UNLOCK_ALL);
}

/*
 * A thread that has one heap at a time keeps to its arena's shard, whose records are in its
 * processor's cache. Further heaps may be meant for other threads, so they are spread out.
 */
static struct tc_user_shard *choose_shard(void)
{
    static size_t turn;
    const struct tc_cache *cache = tc_thread_cache();
    struct tc_user_shard *home = &tc_user_shards[cache ? cache->arena->index % TC_USER_SHARDS : 0];
    if (!tc_load(&home->in_use))
        return home;
    return &tc_user_shards[tc_atomic_sub(&turn, 1) % TC_USER_SHARDS];
}

/* The old table is left behind: all of them together are smaller than the new one. */
static bool enlarge_table(struct tc_user_shard *shard)
{
    size_t room = tc_max(2 * (size_t)shard->room, FIRST_ROOM);
    void *heaps = room <= TC_HANDLE_GENERATION / TC_USER_SHARDS
                      ? tc_metadata_alloc(room * sizeof(struct tc_user_heap *))
                      : NULL;
    if (!heaps)
        return false;
    if (shard->count)
        memcpy(heaps, shard->heaps, shard->count * sizeof(struct tc_user_heap *));
    tc_store_release(&shard->heaps, heaps);
    tc_store_release(&shard->room, (uint32_t)room);
    return true;
}

static struct tc_user_heap *new_record(struct tc_user_shard *shard)
{
    struct tc_user_heap *heap =
        shard->count < shard->room || enlarge_table(shard) ? tc_metadata_alloc(sizeof *heap) : NULL;
    if (!heap)
        return NULL;
    heap->handle = (size_t)shard->count * TC_USER_SHARDS + (size_t)(shard - tc_user_shards);
    heap->shard = shard;
    shard->heaps[shard->count] = heap;
    tc_store_release(&shard->count, shard->count + 1);
    return heap;
}

tcalloc_heap *tc_user_create(void)
{
    if (!tc_user_heaps_exist())
        begin_use();
    struct tc_user_shard *shard = choose_shard();
    uintptr_t handle = 0;
    tc_user_lock_shard(shard);
    struct tc_user_heap *heap = shard->spares;
    if (heap)
        shard->spares = heap->next_spare;
    else
        heap = new_record(shard);
    if (heap) {
        handle = (heap->handle + TC_HANDLE_GENERATION) | TC_HANDLE_LIVE;
        tc_store_release(&heap->handle, handle);
        tc_raise(&shard->in_use, 1);
    }
    tc_user_unlock_shard(shard);
    return (tcalloc_heap *)handle; /* NOLINT(performance-no-int-to-ptr) */
}

void tc_user_turn_to(struct tc_user_heap *heap)
{
    struct tc_user_shard *shard = heap->shard;
    if (shard->parked_classes)
        tc_lanes_unpark(shard->changing_heap);
    tc_store(&shard->idle,
             shard->idle + tc_user_heap_idle(shard->changing_heap) - tc_user_heap_idle(heap));
    tc_store_release(&shard->changing_heap, heap);
    tc_compiler_barrier();
}

struct tc_user_heap *tc_user_open(const tcalloc_heap *handle)
{
    struct tc_user_shard *shard = tc_user_shard_of(handle);
    size_t place = (uintptr_t)handle % TC_HANDLE_GENERATION / TC_USER_SHARDS;
    tc_user_lock_shard(shard);
    struct tc_user_heap *heap = place < shard->count ? shard->heaps[place] : NULL;
    if (!heap || heap->handle != (uintptr_t)handle || !(heap->handle & TC_HANDLE_LIVE)) {
        tc_user_unlock_shard(shard);
        return NULL;
    }
    if (shard->changing_heap != heap)
        tc_user_turn_to(heap);
    return heap;
}

void tc_user_retire(struct tc_user_heap *heap)
{
    struct tc_user_shard *shard = heap->shard;
    tc_assert(!heap->members && !heap->slab_bytes && !heap->slab_live && !heap->kept_bytes);
    tc_store(&heap->handle, heap->handle & ~TC_HANDLE_LIVE);
    tc_store_release(&heap->next_spare, shard->spares);
    tc_store_release(&shard->spares, heap);
    tc_store(&shard->in_use, tc_excess(shard->in_use, 1));
}
