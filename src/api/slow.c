/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slow paths of the exported functions. */
#include "api/slow.h"

#include "api/host.h"
#include "api/orders.h"
#include "api/startup.h"
#include "api/valgrind.h"
#include "block/calls.h"
#include "block/debugging.h"
#include "block/heaps.h"
#include "block/oversized.h"
#include "block/whole.h"
#include "debug/debug.h"
#include "heap/exchange.h"
#include "heap/upkeep.h"
#include "sample/sampler.h"
#include "sys/options.h"
#include "sys/self.h"
#include "trace/unwind.h"

#include <errno.h>
#include <string.h>

static TC_COLD void count_towards_check(enum tc_call call, size_t every)
{
    static size_t calls;
    if (!tc_self.inside && tc_atomic_add(&calls, 1) % every == 0)
        tc_validate_blocks(tc_call_name(call));
}

TC_INLINE void begin_call(enum tc_call call)
{
    /* A thread with no cache is starting or ending, and libc may hold its locks for that. */
    if (tc_started_cache())
        tc_orders_check();
    size_t every = tc_load(&tc_options.check_every);
    if (tc_unlikely(every))
        count_towards_check(call, every);
}

void tc_slow_begin(enum tc_call call)
{
    begin_call(call);
}

TC_INLINE void *or_enomem(void *block)
{
    if (tc_unlikely(!block))
        errno = ENOMEM;
    return block;
}

/*
 * The archive shares the program's unwinder, which calls malloc and free under its lock. Those
 * calls must not be traced, or obey an order. Only tail calls lie between them and our callers.
 */
TC_INLINE bool unwinder_is_calling(void)
{
    return !TC_SHARED && tc_is_unwinder_code((uintptr_t)__builtin_return_address(0));
}

static TC_SLOW void *allocate(size_t size, size_t alignment, bool zeroed, enum tc_call call)
{
    struct tc_request request = {.size = size, .alignment = alignment, .zeroed = zeroed};
    bool untraced = unwinder_is_calling();
    tc_self.inside += untraced;
    begin_call(call);
    void *block = tc_block_try_debug_alloc(&request, call);
    if (!block)
        block = tc_block_alloc(&request, (struct tc_event){.call = call});
    tc_self.inside -= untraced;
    return or_enomem(block);
}

/* Starts the countdown again, if it has run out with nothing to be done. */
TC_INLINE bool skip_tick(void)
{
    struct tc_cache *cache = tc_thread_cache();
    return cache && cache->bins.countdown <= 0 && !tc_sampler_is_wanted(cache) &&
           tc_upkeep_skip_tick(cache);
}

/* A block from this thread's cache or its arena, unless anything unusual is on. */
TC_INLINE void *alloc_plainly(size_t size)
{
    void *block;
    if (size <= TC_SMALL_MAX)
        return skip_tick() && tc_fast_alloc(size, &block) ? block : tc_refill_and_alloc(size);
    return skip_tick() && tc_fast_alloc_medium(size, TC_ALIGNMENT, &block) ? block : NULL;
}

static TC_SLOW void *alloc_uncached(size_t size, enum tc_call call)
{
    void *block = alloc_plainly(size);
    return block ? block : allocate(size, TC_ALIGNMENT, false, call);
}

void *tc_slow_alloc(size_t size, enum tc_call call)
{
    void *block;
    if (tc_fast_alloc_medium(size, TC_ALIGNMENT, &block))
        return block;
    return tc_load(&tc_thread_bins->limit) ? alloc_uncached(size, call)
                                           : allocate(size, TC_ALIGNMENT, false, call);
}

void *tc_slow_alloc_zeroed(size_t size)
{
    void *block = size <= TC_SMALL_MAX ? alloc_plainly(size) : NULL;
    if (block || (size < TC_LEAST_SPARSE && tc_fast_alloc_medium(size, TC_ALIGNMENT, &block)))
        return memset(block, 0, size);
    return allocate(size, TC_ALIGNMENT, true, TC_CALL_CALLOC);
}

void *tc_slow_alloc_aligned(size_t size, size_t alignment, enum tc_call call)
{
    void *block;
    return tc_fast_alloc_medium(size, alignment, &block) ? block
                                                         : allocate(size, alignment, false, call);
}

TC_INLINE void check_and_free(struct tc_block *block, enum tc_call call)
{
    struct tc_event event = tc_kinds[block->kind].check(block, call);
    if (!tc_block_try_debug_free(block, event))
        tc_block_free(block, event);
}

static TC_SLOW void free_any(void *p, enum tc_call call)
{
    struct tc_block block;
    bool untraced = unwinder_is_calling();
    tc_self.inside += untraced;
    begin_call(call);
    if (tc_block_find_live(p, &block))
        check_and_free(&block, call);
    else if (tc_host_owns(&block))
        tc_host.free(p);
    else
        tc_block_report_pointer(call, p, &block);
    tc_self.inside -= untraced;
}

/*
 * The second paths of free, for a block whose usable size may be what the caller says. False, with
 * nothing changed, if anything is wrong or unusual.
 */
TC_INLINE bool free_in_slab(const struct tc_slab_entry *entry, void *p, struct tc_sizes usable)
{
    if (tc_fast_is_block(entry, p))
        return tc_sizes_include(usable, tc_fast_usable_size(entry)) &&
               (tc_fast_push(entry, p) || tc_flush_and_free(p, tc_load(&entry->key)));
    /* A debug block would only pay for lookups that are sure to fail. */
    return !tc_debug_blocks_wanted() && tc_free_by_slab(entry, p, usable);
}

static TC_SLOW void free_small(void *p, enum tc_call call, const struct tc_slab_entry *entry)
{
    if (!free_in_slab(entry, p, TC_ANY_SIZE))
        free_any(p, call);
}

static TC_SLOW void free_uncached(void *p, enum tc_call call)
{
    struct tc_span *span = tc_heap_live_span(p);
    if (!p || (tc_user_heaps_exist() && !span && tc_heaps_try_free(p)))
        return;
    if (tc_debug_blocks_wanted() || !(span ? tc_heap_try_free_span(span, p)
                                           : tc_free_by_slab(tc_slab_map_entry(p), p, TC_ANY_SIZE)))
        free_any(p, call);
}

static TC_SLOW void free_in_user_heap(void *p, enum tc_call call, const struct tc_span *span)
{
    if (!tc_heaps_free_as_owner(span, p))
        free_uncached(p, call);
}

void tc_slow_free(void *p, enum tc_call call)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    if (tc_entry_covers(entry, p)) {
        if (p)
            free_small(p, call, entry);
        return;
    }
    struct tc_span *span = tc_pagemap_get(p, 0);
    if (span && tc_load(&span->kind) == TC_IN_HEAP)
        free_in_user_heap(p, call, span);
    else if (!tc_heap_is_live_span(span, p) || !tc_load(&tc_thread_bins->limit) ||
             !tc_fast_free_span(span, p))
        free_uncached(p, call);
}

static TC_SLOW void free_sized_any(void *p, size_t size, size_t alignment, enum tc_call call)
{
    struct tc_block block;
    begin_call(call);
    if (!tc_block_find_live(p, &block)) {
        if (tc_host_owns(&block))
            tc_host.free(p);
        else if (!tc_valgrind_takes(p))
            tc_block_report_pointer(call, p, &block);
        return;
    }
    /* The block may have come from memalign. */
    if (!tc_is_power_of_two(alignment) && alignment <= PTRDIFF_MAX)
        alignment = tc_memalign_alignment(alignment);
    const struct tc_kind *kind = &tc_kinds[block.kind];
    if (tc_unlikely(!kind->has_size(&block, size, alignment, call)) &&
        !(size <= block.size && tc_block_may_be_oversized(&block))) {
        struct tc_history history = kind->history(&block);
        tc_fault_size(call, &history, size, alignment);
    }
    check_and_free(&block, call);
}

/* Any size up to the block's will do for delete; see block/kinds.c. */
void tc_slow_free_sized(void *p, size_t size, size_t alignment, enum tc_call call)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    bool is_delete = tc_call_is_delete(call);
    bool freed = !p;
    if (!freed && (is_delete || alignment == 1)) {
        struct tc_span *span = tc_entry_covers(entry, p) ? NULL : tc_heap_live_span(p);
        if (!span)
            freed = free_in_slab(
                entry, p, (struct tc_sizes){size, is_delete ? SIZE_MAX : tc_most_usable_for(size)});
        else if (size <= tc_span_usable(span) && (is_delete || size >= span->requested))
            freed = tc_load(&tc_thread_bins->limit) &&
                    (tc_fast_free_span(span, p) || tc_heap_try_free_span(span, p));
    }
    if (!freed)
        free_sized_any(p, size, alignment, call);
}

void *tc_slow_realloc(void *p, size_t size)
{
    if (!p)
        return tc_alloc_for(size, TC_CALL_REALLOC);
    if (!size) {
        tc_free_for(p, TC_CALL_REALLOC);
        return NULL;
    }
    begin_call(TC_CALL_REALLOC);
    struct tc_block block;
    if (!tc_block_find_live(p, &block)) {
        if (tc_host_owns(&block))
            return tc_host.realloc(p, size);
        tc_block_report_pointer(TC_CALL_REALLOC, p, &block);
        errno = EINVAL;
        return NULL;
    }
    struct tc_event event = tc_kinds[block.kind].check(&block, TC_CALL_REALLOC);
    return or_enomem(tc_block_resize(&block, size, event));
}

static TC_SLOW size_t look_up_usable_size(void *p)
{
    struct tc_block block;
    size_t size = tc_debug_blocks_wanted() ? 0 : tc_live_size_by_slab(tc_slab_map_entry(p), p);
    if (size || !p)
        return size;
    if (tc_block_find_live(p, &block))
        return block.size;
    if (tc_host_owns(&block))
        return tc_host.malloc_usable_size(p);
    tc_block_report_pointer(TC_CALL_USABLE_SIZE, p, &block);
    return 0;
}

size_t tc_slow_usable_size(void *p)
{
    const struct tc_span *span = tc_heap_live_span(p);
    return span ? tc_span_usable(span) : look_up_usable_size(p);
}
