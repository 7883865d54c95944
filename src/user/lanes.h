/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A user heap's small blocks. A lane is a ring of slabs that have room. Blocks are cut from the
 * first, gap by gap from its start to its end; it joins the ring again once enough has been freed.
 *
 * A young heap has two lanes that all classes share, so it takes few pages and is quick to destroy.
 * When those have reached their size, each class gets a lane of its own, where every gap fits.
 */
#ifndef TC_USER_LANES_H
#define TC_USER_LANES_H

#include "heap/heap.h"
#include "user/parked.h"

/* Larger blocks have a shared lane of their own, since each passes over the gaps that it finds. */
#define TC_FIRST_LANE_MOST TC_KIB

TC_INLINE size_t tc_shared_lane_for(size_t size)
{
    return TC_SHARED_LANE + (size > TC_FIRST_LANE_MOST);
}

/* A slab that has left its heap: an ordinary block, for the caller to free once it holds no lock.
 */
struct tc_spent_slab {
    struct tc_span *span; /* or NULL */
    size_t purged;
};

/*
 * Makes a block, at a parked place or else at `next`. All loads come before the stores, since some
 * CPUs are set never to run a load ahead of a store whose address they do not know yet.
 */
TC_INLINE void *tc_lane_hand_out(struct tc_user_heap *heap, struct tc_user_slab *slab, size_t start,
                                 size_t size, bool parked)
{
    size_t stop = start + size / TC_ALIGNMENT;
    char *block = slab->member.start + start * TC_ALIGNMENT;
    uint64_t *starts = &slab->edges[start / 64][TC_START];
    uint64_t with_start = *starts | (uint64_t)1 << start % 64;
    tc_store_plain(&heap->slab_live, heap->slab_live + size);
    slab->used += (uint16_t)(size / TC_ALIGNMENT);
    if (!parked) {
        slab->next = (uint16_t)stop;
        tc_edge_flip(slab, TC_STOP, stop);
    }
    tc_store_plain(starts, with_start);
    return block;
}

/* Cuts a block at `next`. The heap is locked. */
TC_INLINE void *tc_lane_cut(struct tc_user_shard *shard, struct tc_user_heap *heap,
                            struct tc_user_slab *slab, size_t size)
{
    tc_assert(slab->next + size / TC_ALIGNMENT <= slab->limit && !slab->purged && !slab->kept);
    size_t start = slab->next;
    tc_user_announce(&shard->changing_slab, slab);
    return tc_lane_hand_out(heap, slab, start, size, false);
}

/* The first slab of a lane, with `next` at room for the block; or NULL. The heap is locked. */
struct tc_user_slab *tc_lane_seek(struct tc_user_heap *heap, size_t lane, size_t size,
                                  size_t alignment);

/* A small block from the slabs that a heap has, or NULL. The caller holds no lock. */
void *tc_lanes_take(const tcalloc_heap *handle, size_t cls);

/*
 * The usual case of that, with no call, in a shard that this thread has locked or owns: the heap is
 * the changing one, and the block has a parked place or fits at `next`. Otherwise it returns NULL.
 */
TC_INLINE void *tc_lanes_take_next(struct tc_user_shard *shard, const tcalloc_heap *handle,
                                   size_t cls)
{
    struct tc_user_heap *heap = shard->changing_heap;
    size_t size = tc_classes[cls].size;
    /* A destroyed heap has no slab, so nothing is lost if a wild handle matches what is left. */
    if (tc_unlikely(!heap || heap->handle != (uintptr_t)handle))
        return NULL;
    if (shard->parked_count[cls]) {
        struct tc_parked_place place = tc_parked_take(shard, cls);
        return tc_lane_hand_out(heap, tc_parked_slab(place), place.start, size, true);
    }
    struct tc_user_slab *slab = heap->lanes[cls];
    if (!slab)
        slab = heap->lanes[tc_shared_lane_for(size)];
    if (tc_unlikely(!slab || slab->next + size / TC_ALIGNMENT > slab->limit))
        return NULL;
    return tc_lane_cut(shard, heap, slab, size);
}

/* The same for a thread with a cache that holds no lock. It returns NULL unless it is the owner. */
TC_INLINE void *tc_lanes_take_as_owner(struct tc_cache *cache, const tcalloc_heap *handle,
                                       size_t cls)
{
    struct tc_user_shard *shard = tc_user_shard_of(handle);
    tc_opaque(shard); /* or gcc works the address out again for each field */
    if (tc_unlikely(!tc_bias_enter(&shard->bias, cache)))
        return NULL;
    void *block = tc_lanes_take_next(shard, handle, cls);
    tc_bias_leave(cache);
    return block;
}

/* Whether a request is for a block in a user heap's slab. */
TC_INLINE bool tc_lanes_serve(const struct tc_request *request)
{
    return tc_unlikely(request->heap) && (request->size | request->alignment) < TC_SIZE_MAX &&
           tc_round_up(tc_max(request->size + request->spare, 1), request->alignment) <=
               TC_SMALL_MAX;
}

/*
 * Serves such a request, or returns NULL. The caller is inside the gate; or else holds the side
 * heap's lock, and a new slab then comes from there.
 */
void *tc_lanes_alloc(const struct tc_request *request, bool inside_gate);

/* False, with nothing changed, unless `p` starts a block of the slab. The caller holds no lock. */
bool tc_lanes_free(struct tc_user_slab *slab, const void *p, struct tc_spent_slab *spent);

/* The same where this thread owns the shard, and the slab stays. Else it returns false too. */
bool tc_lanes_free_as_owner(struct tc_user_slab *slab, const void *p);

/* The rest need the heap's lock. */

/* Makes ordinary gaps of all its parked places. */
void tc_lanes_unpark(struct tc_user_heap *heap);

/* Puts a slab that is in no lane at the end of its own, to be searched from its start. */
void tc_lane_add(struct tc_user_heap *heap, struct tc_user_slab *slab);

/* Takes a slab out of the heap, with any blocks that it has. */
struct tc_spent_slab tc_lane_drop(struct tc_user_heap *heap, struct tc_user_slab *slab);

#endif
