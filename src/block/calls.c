/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking a call through the gate, or around it. */
#include "block/calls.h"

#include "heap/fast.h"
#include "heap/pile.h"
#include "heap/side.h"
#include "heap/upkeep.h"
#include "sys/futex.h"

#include <string.h>

/* The side heap cannot purge, so a request that it fails waits this long for the heap. */
#define SHORTAGE_PATIENCE_MS 1000

struct deferred_free {
    void *start;
    struct tc_event event;
};

/* The frees that the side heap cannot take, under its lock. */
static struct tc_pile deferred;
/* The threads that have opened the gate and are still making such frees. */
static size_t catching_up;

void tc_block_report_pointer(enum tc_call call, void *p, const struct tc_block *around)
{
    struct tc_history history = tc_kinds[around->kind].history(around);
    tc_fault_pointer(call, p, &history);
}

void *tc_block_alloc(const struct tc_request *request, struct tc_event event)
{
    void *block;
    bool again;
    unsigned waited_ms = 0;
    do {
        if (tc_gate_enter()) {
            bool frees_are_due = tc_load_acquire(&catching_up);
            block = tc_kinds_alloc(tc_thread_cache(), request, event);
            tc_gate_leave();
            again = !block && frees_are_due && waited_ms++ < SHORTAGE_PATIENCE_MS;
            if (tc_unlikely(again))
                tc_sleep_ms(1);
        } else {
            block = tc_side_alloc(request);
            tc_side_unlock();
            again = !block && request->size < TC_SIZE_MAX && tc_gate_await(SHORTAGE_PATIENCE_MS);
        }
    } while (tc_unlikely(!block) && (again || tc_heap_call_limit_handler(request->size)));
    return block;
}

void tc_block_free(struct tc_block *block, struct tc_event event)
{
    bool freed = true;
    if (tc_gate_enter()) {
        freed = tc_kinds[block->kind].free(block, event);
        tc_gate_leave();
    } else {
        /* With no memory for the pile, the block stays live. */
        if (tc_side_takes(block))
            freed = tc_side_free(block);
        else
            tc_pile_push(&deferred, &(struct deferred_free){block->start, event},
                         sizeof(struct deferred_free));
        tc_side_unlock();
    }
    if (tc_unlikely(!freed)) {
        block->state = TC_BLOCK_FREED;
        tc_block_report_pointer(event.call, block->start, block);
    }
}

/* While the gate is closed, every block moves. */
static void *resize_in_place(const struct tc_block *block, size_t size, struct tc_event event,
                             bool short_of_memory)
{
    const struct tc_kind *kind = &tc_kinds[block->kind];
    if (!tc_gate_enter()) {
        tc_side_unlock();
        return NULL;
    }
    void *resized = (short_of_memory ? kind->resize_when_short : kind->resize)(block, size, event);
    tc_gate_leave();
    return resized;
}

void *tc_block_resize(struct tc_block *block, size_t size, struct tc_event event)
{
    void *result = resize_in_place(block, size, event, false);
    if (result)
        return result;
    struct tc_request request = {size, TC_ALIGNMENT, false, tc_heap_spare_for(block->size, size)};
    if (!tc_fast_alloc(size + request.spare, &result))
        result = tc_block_alloc(&request, event);
    if (!result)
        return resize_in_place(block, size, event, true);
    memcpy(result, block->start, tc_min(size, block->size));
    tc_block_free(block, event);
    return result;
}

/* What is left to do once the side heap's lock is dropped. */
struct backlog {
    struct tc_side_blocks blocks;
    struct tc_pile frees;
};

static void take_over(void *context)
{
    struct backlog *backlog = context;
    tc_atomic_add(&catching_up, 1);
    tc_side_hand_over(&backlog->blocks);
    if (deferred.newest) {
        backlog->frees = deferred;
        deferred.newest = NULL;
    }
}

void tc_blocks_end_fork(void)
{
    struct backlog backlog = {0};
    struct deferred_free next;
    struct tc_block block;
    if (!tc_gate_open(take_over, &backlog))
        return;
    tc_upkeep_review(tc_side_flush(&backlog.blocks));
    while (tc_pile_pop(&backlog.frees, &next, sizeof next)) {
        if (tc_block_expect(next.event.call, next.start, &block))
            tc_block_free(&block, next.event);
    }
    __atomic_sub_fetch(&catching_up, 1, __ATOMIC_RELEASE);
    tc_gate_leave();
}
