/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * User heaps, for blocks of every kind. tc_block_alloc, tc_block_free and tc_block_resize see to
 * a block's heap by themselves. The callers hold no lock, and nothing here changes errno.
 */
#ifndef TC_BLOCK_HEAPS_H
#define TC_BLOCK_HEAPS_H

#include "block/find.h"
#include "trace/event.h"
#include "user/lanes.h"

/* Whether any value is the handle of a live heap. tc_user_create makes one. */
bool tc_heaps_has(const tcalloc_heap *handle);

/* The same, but it reports any other value. False then says to go on without it. */
bool tc_heaps_expect(const char *call, const tcalloc_heap *handle);

/* Frees every block of a heap; and with TC_CALL_HEAP_DESTROY, the heap. */
void tc_heaps_empty(tcalloc_heap *handle, enum tc_call call);

/* The heap of a live block, or NULL. */
tcalloc_heap *tc_heaps_owner(const struct tc_block *block);

struct tc_heap_figures {
    size_t live;               /* the usable sizes of all its blocks */
    size_t slab_bytes;         /* of all its slabs */
    size_t other_bytes;        /* the part of `live` that is in none of those */
    size_t blocks[TC_CLASSES]; /* in its slabs */
    size_t slabs[TC_CLASSES];  /* those that several classes share are in no class */
};

/* It visits every block. False unless the heap is live. */
bool tc_heaps_count(const tcalloc_heap *handle, struct tc_heap_figures *figures);

/* Whether upkeep, the samplers and debug mode let this thread pass, as in tc_fast_alloc. */
TC_INLINE bool tc_heaps_may_be_quick(const struct tc_bins *bins, size_t size)
{
    return tc_likely(size < tc_load(&bins->limit)) && tc_likely(bins->countdown > 0);
}

/* The first tier of allocation, with no call or lock: a small block, or NULL. */
TC_INLINE void *tc_heaps_alloc_as_owner(const tcalloc_heap *handle, size_t size)
{
    struct tc_bins *bins = tc_thread_bins;
    if (!tc_heaps_may_be_quick(bins, size))
        return NULL;
    void *block = tc_lanes_take_as_owner((struct tc_cache *)bins, handle, tc_class_of(size));
    if (tc_likely(block))
        bins->countdown--;
    return block;
}

/* That, or else the second: a small block from the slabs that the heap has, or NULL. */
void *tc_heaps_try_alloc(const tcalloc_heap *handle, size_t size);

/* The first tier of free, for the span that the page map has for `p`. False changes nothing. */
TC_INLINE bool tc_heaps_free_as_owner(const struct tc_span *span, const void *p)
{
    struct tc_user_slab *slab = tc_member_slab(tc_span_member(span));
    return slab && tc_lanes_free_as_owner(slab, p);
}

/* The second tier of free. False, with nothing changed, unless `p` starts a block in such a slab.
 */
bool tc_heaps_try_free(const void *p);

/* The rest are for block/calls.c. */

/* Makes a live block a member of a heap, unless it is in a slab of one. False if that fails. */
bool tc_heaps_admit(tcalloc_heap *handle, void *p);

/* A member's record, while its block is out of the heap. */
struct tc_absence {
    struct tc_user_heap *heap;
    struct tc_member *member;
};

/* Takes a live block out of its heap, if it is a member of one. It is then like any other. */
struct tc_absence tc_heaps_take_out(const struct tc_block *block);

/* Ends the absence: the live block at `p` takes the member's place, unless that is NULL. */
void tc_heaps_put_back(struct tc_absence absence, void *p);

#endif
