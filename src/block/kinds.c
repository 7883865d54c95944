/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of kinds, the choice among them, and those that are the heap's own blocks. */
#include "block/kinds.h"

#include "block/heaps.h"
#include "block/promise.h"
#include "debug/blocks.h"
#include "heap/upkeep.h"
#include "sample/guard.h"
#include "sample/profile.h"
#include "sample/sampler.h"

/* A guarded or debug block has just the size that it is asked for, so that must be the promise. */
static struct tc_request with_promised_size(const struct tc_request *request)
{
    struct tc_request whole = *request;
    size_t with_spare = request->size + request->spare;
    whole.size = tc_checked_size(request->exact ? with_spare : request->size, request->alignment);
    whole.spare = tc_excess(with_spare, whole.size);
    return whole;
}

static void *alloc_guarded(const struct tc_request *request, enum tc_call call)
{
    struct tc_request whole = with_promised_size(request);
    return tc_guard_alloc(&whole, call);
}

static TC_SLOW void *alloc_picked(struct tc_cache *cache, const struct tc_request *request,
                                  enum tc_pick pick, enum tc_call call)
{
    void *p =
        pick == TC_PICK_PROFILE ? tc_profile_alloc(cache, request) : alloc_guarded(request, call);
    if (!p || tc_guard_pool_holds(p))
        return p;
    /* A sampler with no room falls back on an ordinary block, which may not suit the request. */
    struct tc_block block;
    tc_heap_locate(p, &block);
    if (block.span)
        tc_store(&block.span->requested, request->size);
    if (!request->heap || !tc_block_is_small(&block))
        return p;
    tc_heap_free(cache, &block);
    return NULL;
}

void *tc_kinds_alloc(struct tc_cache *cache, const struct tc_request *request,
                     struct tc_event event)
{
    enum tc_pick pick = tc_sampler_is_wanted(cache)
                            ? tc_sampler_pick(cache, request->size + request->spare)
                            : TC_PICK_NONE;
    if (tc_unlikely(tc_debug_blocks_wanted()) && !tc_self.inside) {
        struct tc_request whole;
        /* An exact request may have been sized just before debug mode began. */
        if (tc_unlikely(request->exact || tc_load(&tc_promise) != TC_PROMISE_SIZE_ASKED)) {
            whole = with_promised_size(request);
            request = &whole;
        }
        return tc_debug_alloc(cache, request, event.thread ? event : tc_debug_event(event.call));
    }
    void *block =
        tc_unlikely(pick != TC_PICK_NONE) ? alloc_picked(cache, request, pick, event.call) : NULL;
    if (block)
        return block;
    if (!tc_lanes_serve(request))
        return tc_heap_alloc(cache, request);
    tc_upkeep_count(cache, request->size);
    return tc_lanes_alloc(request, true);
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
    if (resized && block->span &&
        tc_sampler_wants_resized(tc_thread_cache(), tc_span_usable(block->span)))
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
        tc_store(&span->requested, size);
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

/* Callers take a size above what nallocx promises for `most` to mean that nothing has changed. */
static bool can_shrink_to(size_t most)
{
    return most > TC_SMALL_MAX &&
           (tc_load(&tc_promise) != TC_PROMISE_SIZE_ASKED || tc_heap_span_size_for(most) == most);
}

static void stretch_in_heap(const struct tc_block *block, size_t least, size_t most,
                            struct tc_event event)
{
    if (!block->span || (block->kind == TC_SAMPLED && block->span->sample.small_size))
        return;
    if (most < block->size && !can_shrink_to(most))
        return;
    tc_heap_stretch(block, least, most);
    if (tc_span_usable(block->span) != block->size)
        sample_afresh(block, block->start);
}

static void never_stretch(const struct tc_block *block, size_t least, size_t most,
                          struct tc_event event)
{
}

static bool free_in_user_slab(const struct tc_block *block, struct tc_event event)
{
    return tc_heaps_try_free(block->start);
}

static void *resize_in_user_slab(const struct tc_block *block, size_t size, struct tc_event event)
{
    return tc_small_size_suits(size, block->size) ? block->start : NULL;
}

static void *resize_debug(const struct tc_block *block, size_t size, struct tc_event event)
{
    return tc_debug_resize(block, tc_checked_size(size, TC_ALIGNMENT), event);
}

static void stretch_debug(const struct tc_block *block, size_t least, size_t most,
                          struct tc_event event)
{
    tc_debug_stretch(block, tc_checked_size(least, TC_ALIGNMENT),
                     tc_checked_size(most, TC_ALIGNMENT), event);
}

static bool was_rounded_up(const struct tc_block *block, enum tc_call made_by, size_t size,
                           size_t alignment)
{
    bool may_be = made_by == TC_CALL_MALLOCX || made_by == TC_CALL_RALLOCX ||
                  tc_load(&tc_promise) == TC_PROMISE_CLASS_SIZE;
    return may_be && tc_is_power_of_two(alignment) &&
           tc_heap_size_for(size, alignment) == block->size;
}

/* jemalloc's callers may name any size from the one that they asked for to the one they got. */
static bool debug_has_size(const struct tc_block *block, size_t size, size_t alignment,
                           enum tc_call call)
{
    enum tc_call made_by = tc_status_of(block).call;
    bool has_more = made_by == TC_CALL_XALLOCX || was_rounded_up(block, made_by, size, alignment);
    return tc_debug_has_size(block, has_more ? tc_max(size, block->size) : size, alignment, call);
}

static bool guarded_has_size(const struct tc_block *block, size_t size, size_t alignment,
                             enum tc_call call)
{
    bool rounded_up = was_rounded_up(block, block->slot->allocated.call, size, alignment);
    return tc_guard_has_size(block, rounded_up ? block->size : size, alignment, call);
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
                     resize_in_heap_when_short, stretch_in_heap, no_history},
    [TC_SAMPLED] = {check_nothing, heap_has_size, free_sampled, resize_sampled,
                    resize_in_heap_when_short, stretch_in_heap, no_history},
    [TC_DEBUG] = {tc_debug_check, debug_has_size, tc_debug_free, resize_debug, always_move,
                  stretch_debug, tc_debug_history},
    [TC_GUARDED] = {tc_guard_check, guarded_has_size, tc_guard_free, always_move, always_move,
                    never_stretch, tc_guard_history},
    [TC_IN_HEAP] = {check_nothing, heap_has_size, free_in_user_slab, resize_in_user_slab,
                    always_move, never_stretch, no_history},
};
