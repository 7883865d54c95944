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
#include "user/slab.h"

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

/* Cuts a block at `next`. The heap is locked. */
TC_INLINE void *tc_lane_cut(struct tc_user_shard *shard, struct tc_user_heap *heap,
                            struct tc_user_slab *slab, size_t size)
{
    size_t start = slab->next;
    size_t units = size / TC_ALIGNMENT;
    tc_assert(start + units <= slab->limit && !slab->purged && !slab->kept);
    char *block = slab->member.start + start * TC_ALIGNMENT;
    /* Taking the lock waits for the program's stores, so the next block's should not miss. */
    __builtin_prefetch(block + size, 1);
    tc_user_announce(&shard->changing_slab, slab);
    tc_edge_flip(slab, TC_START, start);
    tc_edge_flip(slab, TC_STOP, start + units);
    slab->next = (uint16_t)(start + units);
    slab->used += (uint16_t)units;
    heap->slab_live += size;
    tc_lower(&shard->idle, size);
    return block;
}

/* The first slab of a lane, with `next` at room for the block; or NULL. The heap is locked. */
struct tc_user_slab *tc_lane_seek(struct tc_user_heap *heap, size_t lane, size_t size,
                                  size_t alignment);

/* A small block from the slabs that a heap has, or NULL. The caller holds no lock. */
void *tc_lanes_take(const tcalloc_heap *handle, size_t cls);

/*
 * The usual case of that, with no call: the heap was the last that its shard was locked for, and
 * the block fits at `next`. Otherwise it returns NULL. The shard stays locked either way.
 */
TC_INLINE void *tc_lanes_take_next(struct tc_user_shard *shard, const tcalloc_heap *handle,
                                   size_t cls)
{
    struct tc_user_heap *heap = shard->changing_heap;
    size_t size = tc_classes[cls].size;
    /* A destroyed heap has no slab, so nothing is lost if a wild handle matches what is left. */
    if (tc_unlikely(!heap || heap->handle != (uintptr_t)handle))
        return NULL;
    struct tc_user_slab *slab = heap->lanes[cls];
    if (!slab)
        slab = heap->lanes[tc_shared_lane_for(size)];
    if (tc_unlikely(!slab || slab->next + size / TC_ALIGNMENT > slab->limit))
        return NULL;
    return tc_lane_cut(shard, heap, slab, size);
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

/* The rest need the heap's lock. */

/* Puts a slab that is in no lane at the end of its own, to be searched from its start. */
void tc_lane_add(struct tc_user_heap *heap, struct tc_user_slab *slab);

/* Takes a slab out of the heap, with any blocks that it has. */
struct tc_spent_slab tc_lane_drop(struct tc_user_heap *heap, struct tc_user_slab *slab);

#endif
