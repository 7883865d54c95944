/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking a call through the gate, or around it. */
#include "block/calls.h"

#include "arena/recast.h"
#include "block/heaps.h"
#include "block/oversized.h"
#include "block/promise.h"
#include "debug/debug.h"
#include "heap/fast.h"
#include "heap/pile.h"
#include "heap/side.h"
#include "heap/upkeep.h"
#include "sys/futex.h"
#include "user/whole.h"

#include <string.h>

/* The side heap cannot purge, so a request that it fails waits this long for the heap. */
#define SHORTAGE_PATIENCE_MS 1000

struct deferred_free {
    void *start;
    struct tc_event event;
    size_t purged; /* of a user heap's slab */
};

/* The frees that the side heap cannot take, under its lock. */
static struct tc_pile deferred;
/* The threads that have opened the gate and are still making such frees. */
static size_t catching_up;

/* A freed survivor's bytes join its slab's own blocks at once, and only its trace tells of it. */
__attribute__((no_sanitize("thread"))) static void
recall_survivor(char *p, const struct tc_block *around, struct tc_history *history)
{
    if (around->kind != TC_ORDINARY || around->state == TC_BLOCK_LIVE ||
        !tc_block_is_small(around) || !tc_is_aligned(p, TC_ALIGNMENT))
        return;
    /* A later block in the same place need not have written over the trace. */
    struct tc_block own;
    tc_heap_locate(p, &own);
    if (own.state == TC_BLOCK_LIVE && own.start == p)
        return;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        if (*(tc_mark *)p == tc_survivor_trace(p, around->key, cls)) {
            history->start = p;
            history->size = tc_classes[cls].size;
            history->state = TC_BLOCK_FREED;
        }
    }
}

void tc_block_report_pointer(enum tc_call call, void *p, const struct tc_block *around)
{
    struct tc_history history = tc_kinds[around->kind].history(around);
    recall_survivor(p, around, &history);
    tc_fault_pointer(call, p, &history);
}

void tc_block_make_exact(struct tc_request *request)
{
    bool as_asked = tc_debug_blocks_wanted() && tc_load(&tc_promise) != TC_PROMISE_CLASS_SIZE;
    size_t of_class = tc_heap_size_for(request->size, request->alignment);
    request->exact = true;
    request->spare = as_asked ? 0 : tc_excess(of_class, request->size);
}

TC_INLINE void *alloc_any(const struct tc_request *request, struct tc_event event)
{
    void *block;
    bool again;
    unsigned waited_ms = 0;
    do {
        if (tc_gate_enter()) {
            bool frees_are_due = tc_load_acquire(&catching_up);
            block = tc_kinds_alloc(tc_thread_cache(), request, event);
            if (tc_unlikely(!block) && request->size < TC_SIZE_MAX && tc_user_trim())
                block = tc_kinds_alloc(tc_thread_cache(), request, event);
            tc_gate_leave();
            again = !block && frees_are_due && waited_ms++ < SHORTAGE_PATIENCE_MS;
            if (tc_unlikely(again))
                tc_sleep_ms(1);
        } else {
            block =
                tc_lanes_serve(request) ? tc_lanes_alloc(request, false) : tc_side_alloc(request);
            tc_side_unlock();
            again = !block && request->size < TC_SIZE_MAX && tc_gate_await(SHORTAGE_PATIENCE_MS);
        }
    } while (tc_unlikely(!block) && (again || tc_heap_call_limit_handler(request->size)));
    return block;
}

void *tc_block_alloc(const struct tc_request *request, struct tc_event event)
{
    if (tc_unlikely(request->heap) && !tc_heaps_has(request->heap))
        return NULL;
    void *p = alloc_any(request, event);
    if (tc_likely(!request->heap || !p || tc_heaps_admit(request->heap, p)))
        return p;
    struct tc_block block;
    tc_block_locate(p, &block);
    tc_block_free(&block, event);
    return NULL;
}

static void defer(struct deferred_free later)
{
    /* With no memory for the pile, the block stays live. */
    tc_pile_push(&deferred, &later, sizeof later);
}

void tc_block_free_slab(struct tc_spent_slab slab)
{
    struct tc_block block;
    if (tc_unlikely(slab.purged)) {
        if (tc_gate_enter()) {
            tc_heap_free_part_purged(slab.span, slab.purged);
            tc_gate_leave();
        } else {
            defer((struct deferred_free){.start = slab.span->start, .purged = slab.purged});
            tc_side_unlock();
        }
    } else if (!tc_fast_free_span(slab.span, slab.span->start) &&
               !tc_heap_try_free_span(slab.span, slab.span->start)) {
        tc_heap_locate(slab.span->start, &block);
        tc_block_free(&block, (struct tc_event){.call = TC_CALL_FREE});
    }
}

void tc_block_free(struct tc_block *block, struct tc_event event)
{
    bool freed = true;
    if (tc_user_heaps_exist())
        tc_heaps_put_back(tc_heaps_take_out(block), NULL);
    /* A user heap's slabs are not behind the gate. */
    if (block->kind == TC_IN_HEAP) {
        freed = tc_kinds[TC_IN_HEAP].free(block, event);
    } else if (tc_gate_enter()) {
        freed = tc_kinds[block->kind].free(block, event);
        tc_gate_leave();
    } else {
        if (tc_side_takes(block))
            freed = tc_side_free(block);
        else
            defer((struct deferred_free){.start = block->start, .event = event});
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
    struct tc_absence absence = tc_heaps_take_out(block);
    void *resized = (short_of_memory ? kind->resize_when_short : kind->resize)(block, size, event);
    tc_heaps_put_back(absence, resized ? resized : block->start);
    tc_gate_leave();
    return resized;
}

size_t tc_block_stretch(struct tc_block *block, size_t least, size_t most, struct tc_event event)
{
    if (least >= TC_SIZE_MAX || !tc_gate_try())
        return block->size;
    struct tc_absence absence = tc_heaps_take_out(block);
    tc_kinds[block->kind].stretch(block, tc_max(least, 1), tc_max(tc_min(most, TC_SIZE_MAX), 1),
                                  event);
    tc_heaps_put_back(absence, block->start);
    tc_gate_leave();
    tc_block_locate(block->start, block);
    return block->size;
}

static void *move_to(void *to, struct tc_block *block, size_t size, struct tc_event event)
{
    memcpy(to, block->start, tc_min(size, block->size));
    tc_block_free(block, event);
    return to;
}

void *tc_block_move(struct tc_block *block, const struct tc_request *request, struct tc_event event)
{
    void *to = tc_block_alloc(request, event);
    /* What an exact request's `spare` adds is the program's too. */
    size_t size = request->size + (request->exact ? request->spare : 0);
    if (to)
        return move_to(to, block, size, event);
    bool may_stay =
        request->heap == tc_heaps_owner(block) && tc_is_aligned(block->start, request->alignment);
    return may_stay ? tc_block_keep_oversized(block, size) : NULL;
}

void *tc_block_resize(struct tc_block *block, size_t size, struct tc_event event)
{
    void *result = resize_in_place(block, size, event, false);
    if (result)
        return result;
    struct tc_request request = {.size = size,
                                 .alignment = TC_ALIGNMENT,
                                 .spare = tc_heap_spare_for(block->size, size),
                                 .heap = tc_heaps_owner(block)};
    if (request.heap)
        result = tc_heaps_try_alloc(request.heap, size + request.spare);
    else if (!tc_fast_alloc(size + request.spare, &result))
        result = NULL;
    if (!result)
        result = tc_block_alloc(&request, event);
    if (result)
        return move_to(result, block, size, event);
    result = resize_in_place(block, size, event, true);
    return result ? result : tc_block_keep_oversized(block, size);
}

/* A sized free checks a debug block's alignment by its front zone, and a small one's by class. */
static bool has_alignment(const struct tc_block *block, size_t alignment)
{
    if (block->kind == TC_DEBUG)
        return (size_t)(block->start - block->base) == alignment;
    return !tc_block_is_small(block) && tc_is_aligned(block->start, alignment);
}

void *tc_block_resize_aligned(struct tc_block *block, size_t size, size_t alignment,
                              struct tc_event event)
{
    if (alignment <= TC_ALIGNMENT)
        return tc_block_resize(block, size, event);
    struct tc_request request = {.size = size,
                                 .alignment = alignment,
                                 .spare = tc_heap_spare_for(block->size, size),
                                 .heap = tc_heaps_owner(block)};
    if (!has_alignment(block, alignment))
        return tc_block_move(block, &request, event);
    /* Growing may take mremap, which keeps only the offset within a page. */
    if (alignment > tc_page_size && size > block->size && block->kind != TC_DEBUG)
        return tc_block_stretch(block, size, size + request.spare, event) >= size
                   ? block->start
                   : tc_block_move(block, &request, event);
    void *result = resize_in_place(block, size, event, false);
    return result ? result : tc_block_move(block, &request, event);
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
        if (next.purged)
            tc_heap_free_part_purged(tc_span_containing(next.start), next.purged);
        else if (tc_block_expect(next.event.call, next.start, &block))
            tc_block_free(&block, next.event);
    }
    __atomic_sub_fetch(&catching_up, 1, __ATOMIC_RELEASE);
    tc_gate_leave();
}
