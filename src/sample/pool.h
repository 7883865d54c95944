/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The pool of guarded blocks: one reservation outside the heap, so that every
 * fast path turns its addresses down. It is cut into slots (sample/layout.h), with an
 * inaccessible page on either side of each. Only the pages of a live block are
 * accessible. Of the slots with freed blocks, the one freed longest ago is used first.
 *
 * The lock guards the queues of free slots, and the adding of new ones. Only the thread that
 * has taken a slot writes its record, and it writes the state last. Reading takes no lock.
 */
#ifndef TC_SAMPLE_POOL_H
#define TC_SAMPLE_POOL_H

#include "heap/block.h"
#include "sample/layout.h"
#include "trace/event.h"

enum tc_slot_state { TC_SLOT_UNUSED, TC_SLOT_LIVE, TC_SLOT_FREED };

struct tc_slot {
    struct tc_slot *next;
    char *start;
    size_t size;
    enum tc_slot_state state;
    uint32_t index; /* in its row */
    struct tc_event allocated, freed;
    struct tc_member *member; /* if it is in a user heap */
};

struct tc_guard_pool {
    char *start;
    size_t size; /* zero if there is no pool */
    enum tc_guard_pool_kind kind;
};

extern TC_HIDDEN struct tc_guard_pool tc_guard_pool;

TC_INLINE bool tc_guard_pool_exists(void)
{
    return tc_load_acquire(&tc_guard_pool.size);
}

TC_INLINE bool tc_guard_pool_holds(const void *p)
{
    size_t size = tc_load_acquire(&tc_guard_pool.size);
    return tc_unlikely(size) && (uintptr_t)p - (uintptr_t)tc_guard_pool.start < size;
}

/* For guard=`rate`. Calls must not overlap, and end with the first that succeeds. */
bool tc_guard_pool_create(size_t rate);

/* Opens a block in a free slot, as near as it can be to the page on the side of `guard_side`. */
bool tc_guard_pool_take(size_t size, size_t alignment, struct tc_block *block);
/* Makes the block inaccessible, and queues its slot. */
void tc_guard_pool_give(const struct tc_block *block);

/* Describes the block, live or freed, at or nearest an address in the pool. Signal-safe. */
void tc_guard_pool_locate(const void *p, struct tc_block *block);

/* Visits the live blocks, in address order. */
void tc_guard_pool_walk(tc_block_visitor *visit, void *context);

void tc_guard_pool_lock_step(enum tc_lock_step step);

#endif
