/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of kinds, the choice among them, and the two that are the heap's own blocks. */
#include "block/kinds.h"

#include "debug/blocks.h"
#include "sample/guard.h"
#include "sample/profile.h"
#include "sample/sampler.h"

void *tc_kinds_alloc(struct tc_cache *cache, const struct tc_request *request,
                     struct tc_event event)
{
    enum tc_pick pick = tc_sampler_is_wanted(cache)
                            ? tc_sampler_pick(cache, request->size + request->spare)
                            : TC_PICK_NONE;
    if (tc_unlikely(tc_debug_blocks_wanted()) && !tc_self.inside)
        return tc_debug_alloc(cache, request, event.thread ? event : tc_debug_event(event.call));
    if (tc_unlikely(pick == TC_PICK_PROFILE))
        return tc_profile_alloc(cache, request);
    void *block = tc_unlikely(pick == TC_PICK_GUARD) ? tc_guard_alloc(request, event.call) : NULL;
    return block ? block : tc_heap_alloc(cache, request);
}

/* NOLINTBEGIN(misc-unused-parameters): the table's rows share their parameters */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static struct tc_event check_nothing(const struct tc_block *block, enum tc_call call)
{
    return (struct tc_event){.call = call};
}

/* C++ programs that pass too small a size are common, and work on glibc. */
static bool heap_has_size(const struct tc_block *block, size_t size, size_t alignment,
                          enum tc_call call)
{
    if (size > block->size || tc_call_is_delete(call))
        return size <= block->size;
    if (!tc_is_power_of_two(alignment) || !tc_is_aligned(block->start, alignment))
        return false;
    return tc_block_is_small(block)
               ? tc_small_size_fits(tc_round_up(tc_max(size, 1), alignment), block->size)
               : size >= block->span->requested;
}

static bool free_ordinary(const struct tc_block *block, struct tc_event event)
{
    return tc_heap_free(tc_thread_cache(), block);
}

static bool free_sampled(const struct tc_block *block, struct tc_event event)
{
    return tc_profile_forget(block->span) && tc_heap_free(tc_thread_cache(), block);
}

/* To the profile, a medium or huge block that has changed its size is a new one. */
static void *sample_afresh(const struct tc_block *block, void *resized)
{
    if (resized && block->kind == TC_SAMPLED)
        tc_profile_forget(block->span);
    if (resized && block->span && tc_sampler_wants_resized(tc_thread_cache(), block->span->size))
        tc_profile_adopt(block->span);
    return resized;
}

static void *resize_ordinary(const struct tc_block *block, size_t size, struct tc_event event)
{
    return sample_afresh(block, tc_heap_resize(tc_thread_cache(), block, size));
}

/* The profile is unbiased only if a sample lasts just as long as any other block goes unseen. */
static void *resize_sampled(const struct tc_block *block, size_t size, struct tc_event event)
{
    struct tc_span *span = block->span;
    bool small = span->sample.small_size;
    if (small ? tc_small_size_suits(size, block->size) : tc_heap_span_suits(span, size)) {
        span->requested = size;
        return block->start;
    }
    return small ? NULL : resize_ordinary(block, size, event);
}

/* A failed move has purged all that it could, which may leave room to grow without a copy. */
static void *resize_in_heap_when_short(const struct tc_block *block, size_t size,
                                       struct tc_event event)
{
    void *resized = tc_heap_resize(tc_thread_cache(), block, size);
    return sample_afresh(block, resized ? resized : tc_heap_keep(block, size));
}

/* Moving exposes stale pointers. */
static void *always_move(const struct tc_block *block, size_t size, struct tc_event event)
{
    return NULL;
}

/* NOLINTEND(misc-unused-parameters) */

static struct tc_history no_history(const struct tc_block *block)
{
    return (struct tc_history){block->start, block->size, block->state, block->kind,
                               .detailed = tc_debug_is_on()};
}

const struct tc_kind tc_kinds[TC_BLOCK_KINDS] = {
    [TC_ORDINARY] = {check_nothing, heap_has_size, free_ordinary, resize_ordinary,
                     resize_in_heap_when_short, no_history},
    [TC_SAMPLED] = {check_nothing, heap_has_size, free_sampled, resize_sampled,
                    resize_in_heap_when_short, no_history},
    [TC_DEBUG] = {tc_debug_check, tc_debug_has_size, tc_debug_free, tc_debug_resize, always_move,
                  tc_debug_history},
    [TC_GUARDED] = {tc_guard_check, tc_guard_has_size, tc_guard_free, always_move, always_move,
                    tc_guard_history},
};
