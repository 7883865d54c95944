/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The pool of guarded blocks: one reservation outside the heap, so that every
 * fast path turns its addresses down. It is cut into slots of four sizes, with an
 * inaccessible page on either side of each. Only the pages of a live block are
 * accessible, and the slot that has been free for longest is used next.
 *
 * The lock guards the queues of free slots. A slot's record belongs to whoever
 * holds the slot, who writes its state last; reading takes no lock.
 */
#ifndef TC_SAMPLE_POOL_H
#define TC_SAMPLE_POOL_H

#include "heap/misuse.h"
#include "heap/stats.h"
#include "trace/stacks.h"

struct tc_event {
    enum tc_call call;
    uint32_t thread;
    tc_stack stack;
};

enum tc_slot_state { TC_SLOT_UNUSED, TC_SLOT_LIVE, TC_SLOT_FREED };

struct tc_slot {
    struct tc_slot *next;
    char *user;
    size_t size;
    enum tc_slot_state state;
    struct tc_event birth, death;
};

struct tc_pool {
    char *start;
    size_t size; /* zero if there is no pool */
};

extern TC_HIDDEN struct tc_pool tc_pool;

TC_INLINE bool tc_pool_exists(void)
{
    return tc_load_acquire(&tc_pool.size);
}

TC_INLINE bool tc_pool_holds(const void *p)
{
    size_t size = tc_load_acquire(&tc_pool.size);
    return tc_unlikely(size) && (uintptr_t)p - (uintptr_t)tc_pool.start < size;
}

/* Called once. `bytes` bounds the memory that is accessible at one time. */
bool tc_pool_create(size_t bytes);

/* A slot whose block is accessible, and ends as near the next page as it can; or NULL. */
struct tc_slot *tc_pool_take(size_t size, size_t alignment);
/* Makes the block inaccessible, and queues the slot. */
void tc_pool_give(struct tc_slot *slot);

/* The slot whose block, live or freed, is at or nearest an address in the pool; or NULL. */
struct tc_slot *tc_pool_find(const void *p);

/* The accessible pages of a slot's block. */
char *tc_slot_first_page(const struct tc_slot *slot);
char *tc_slot_end(const struct tc_slot *slot);

/* Visits the live blocks. */
void tc_pool_walk(void (*visit)(char *user, size_t size, void *context), void *context);

/* Adds the live blocks to the heap's figures. */
void tc_pool_count(struct tc_stats *stats);

void tc_pool_lock_step(enum tc_lock_step step);

#endif
