/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The heaps that the program creates, their handles and their locks.
 *
 * A user heap is a list of members (user/members.h): slabs of its own for its small blocks, and
 * each of its other blocks. All of them are blocks of the main heap, which knows nothing of this.
 *
 *   live = slab_live + other_live
 *   a shard's idle = the sum of slab_bytes - slab_live over its heaps but the changing one
 *
 * Heaps share a few locks, so that work on the whole process need not take thousands. A shard's
 * lock guards its heaps and all their records, unless one thread owns the shard (user/bias.h). It
 * is taken from outside the gate, since malloc must not wait for a fork; so a child mends the heap
 * that a thread was changing (user/whole.h).
 */
#ifndef TC_USER_HEAPS_H
#define TC_USER_HEAPS_H

#include "cache/gate.h"
#include "tcalloc.h"
#include "user/bias.h"

#define TC_USER_SHARDS 64

/* After the lane of each class come two that classes share; see user/lanes.h. */
enum { TC_SHARED_LANE = TC_CLASSES, TC_LANES = TC_SHARED_LANE + 2 };

struct tc_user_heap {
    uintptr_t handle; /* without TC_HANDLE_LIVE once it is destroyed */
    struct tc_user_shard *shard;
    struct tc_member *members;
    size_t slab_bytes, slab_live, other_live;
    uint32_t shared_bytes[TC_LANES - TC_SHARED_LANE];
    uint32_t kept_bytes; /* of its empty slabs */
    struct tc_user_slab *lanes[TC_LANES];
    struct tc_user_heap *next_spare;
};

struct tc_user_shard {
    struct tc_bias bias;
    struct tc_user_heap *changing_heap; /* the last that it was turned to */
    struct tc_user_slab *changing_slab; /* the last whose bitmaps were written */
    struct tc_parked_place *parked;     /* TC_MOST_PARKED for each class, or NULL; user/parked.h */
    uint64_t parked_classes;            /* a bit for each that may have any */
    uint8_t parked_count[TC_CLASSES];
    struct tc_lock lock;
    size_t idle;
    struct tc_user_heap **heaps; /* spare ones too */
    uint32_t count, room;
    size_t in_use;
    struct tc_user_heap *spares;
    struct tc_stash records[TC_USER_RECORD_KINDS];
} TC_LINE_ALIGNED;

extern TC_HIDDEN struct tc_user_shard tc_user_shards[TC_USER_SHARDS];

#define tc_for_each_user_shard(shard)                     \
    for (struct tc_user_shard * (shard) = tc_user_shards; \
         (shard) < tc_user_shards + TC_USER_SHARDS; (shard)++)

/* Set for good, under the side heap's lock, before the first is created. */
extern TC_HIDDEN bool tc_user_heaps_are_used;

TC_INLINE bool tc_user_heaps_exist(void)
{
    return tc_unlikely(tc_load(&tc_user_heaps_are_used));
}

/*
 * A handle is no address, so a wild one is never followed. Its low half names a shard and a place
 * in that shard's table. Its high half counts the heaps that have had the place.
 */
#define TC_HANDLE_LIVE ((uintptr_t)1 << 63)
#define TC_HANDLE_GENERATION ((uintptr_t)1 << 32)

/* A small block may take the lock twice in its life, so it is a light one (sys/lock.h). */
TC_INLINE void tc_user_lock_shard(struct tc_user_shard *shard)
{
    if (tc_gate_is_closed())
        tc_gate_notice_child(false);
    tc_lock_acquire_light(&shard->lock, TC_RANK_USER_HEAPS);
    tc_bias_note_lock(&shard->bias);
}

TC_INLINE void tc_user_unlock_shard(struct tc_user_shard *shard)
{
    tc_lock_release_light(&shard->lock, TC_RANK_USER_HEAPS);
}

/* Names the heap or slab that is about to change, ahead of any store to it. */
#define tc_user_announce(field, record) \
    do {                                \
        tc_store(field, record);        \
        tc_compiler_barrier();          \
    } while (0)

TC_INLINE size_t tc_user_heap_idle(const struct tc_user_heap *heap)
{
    return heap ? tc_excess(tc_load(&heap->slab_bytes), tc_load(&heap->slab_live)) : 0;
}

/* Makes a heap the changing one of its locked shard. */
void tc_user_turn_to(struct tc_user_heap *heap);

TC_INLINE void tc_user_lock(struct tc_user_heap *heap)
{
    tc_user_lock_shard(heap->shard);
    if (tc_unlikely(heap->shard->changing_heap != heap))
        tc_user_turn_to(heap);
}

TC_INLINE void tc_user_unlock(struct tc_user_heap *heap)
{
    tc_user_unlock_shard(heap->shard);
}

TC_INLINE struct tc_user_shard *tc_user_shard_of(const tcalloc_heap *handle)
{
    return &tc_user_shards[(uintptr_t)handle % TC_USER_SHARDS];
}

/* Locks and returns the heap that any value names, or returns NULL. */
struct tc_user_heap *tc_user_open(const tcalloc_heap *handle);

/* NULL if memory has run out. The caller holds no lock. */
tcalloc_heap *tc_user_create(void);

/* Ends a locked heap that has no members. */
void tc_user_retire(struct tc_user_heap *heap);

/* A record of this kind from a locked heap's shard, or NULL. */
TC_INLINE void *tc_user_take_record(struct tc_user_heap *heap, unsigned kind)
{
    struct tc_stash *stash = &heap->shard->records[kind - TC_MEMBER_RECORD];
    return tc_stash_reserve(stash, kind, 1) ? tc_stash_take(stash) : NULL;
}

TC_INLINE void tc_user_put_record(struct tc_user_heap *heap, unsigned kind, void *record)
{
    tc_stash_put(&heap->shard->records[kind - TC_MEMBER_RECORD], kind, record);
}

#endif
