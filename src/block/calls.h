/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Allocating, freeing and resizing a block of any kind, whether or not a fork is under way.
 * The callers hold no lock, and nothing here changes errno.
 */
#ifndef TC_BLOCK_CALLS_H
#define TC_BLOCK_CALLS_H

#include "block/find.h"
#include "block/kinds.h"
#include "user/lanes.h"

/* Reports that `p` is not the start of a live block. */
TC_COLD void tc_block_report_pointer(enum tc_call call, void *p, const struct tc_block *around);

TC_INLINE bool tc_block_find_live(void *p, struct tc_block *block)
{
    /* A block's check and its history take locks from outside the gate. */
    if (tc_gate_is_closed())
        tc_gate_notice_child(false);
    tc_block_find(p, block);
    return tc_likely(block->state == TC_BLOCK_LIVE && block->start == p);
}

/* Finds the live block at `p`. Anything else is reported; false then says to go on without it. */
TC_INLINE bool tc_block_expect(enum tc_call call, void *p, struct tc_block *block)
{
    if (tc_block_find_live(p, block))
        return true;
    tc_block_report_pointer(call, p, block);
    return false;
}

/*
 * NULL if memory has run out, or the request's heap is not live. The event need name only the call,
 * unless that has been traced.
 */
void *tc_block_alloc(const struct tc_request *request, struct tc_event event);

/* Has a request get its class's size and no more, or in debug mode what nallocx promises. */
void tc_block_make_exact(struct tc_request *request);

/* These take a live block, and the event that its kind's check gave. */
void tc_block_free(struct tc_block *block, struct tc_event event);
/* NULL, and the block stays, if it has to grow and memory has run out. */
void *tc_block_resize(struct tc_block *block, size_t size, struct tc_event event);
/* The same, for a block that must then have this alignment. */
void *tc_block_resize_aligned(struct tc_block *block, size_t size, size_t alignment,
                              struct tc_event event);
/* The same, but given memory it always moves, to the block that is asked for. */
void *tc_block_move(struct tc_block *block, const struct tc_request *request,
                    struct tc_event event);
/* Brings its size to between `least` and `most` if it can, without moving it. Returns the size. */
size_t tc_block_stretch(struct tc_block *block, size_t least, size_t most, struct tc_event event);

void tc_block_free_slab(struct tc_spent_slab slab);

/* Ends this thread's fork: opens the gate, and makes the frees that had to wait. */
void tc_blocks_end_fork(void);

#endif
