/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making debug blocks. */
#include "debug/birth.h"
#include "debug/blocks.h"
#include "debug/quarantine.h"
#include "heap/upkeep.h"
#include "sys/log.h"

#include <errno.h>
#include <signal.h>

void tc_debug_count_call(enum tc_call call)
{
    static size_t calls;
    if (!tc_self.inside && tc_atomic_add(&calls, 1) % tc_options.check_every == 0)
        tc_debug_check(tc_call_name(call));
}

void tc_debug_break(const void *user, size_t size)
{
    tc_log("break_at=%zu: allocating %p (%zu-byte block); raising SIGTRAP", tc_options.break_at,
           user, size);
    raise(SIGTRAP);
}

static TC_SLOW char *take_from_heap(size_t size, size_t alignment, size_t spare, bool zeroed,
                                    enum tc_call call)
{
    struct tc_request request = {size, alignment, zeroed, spare};
    int saved_errno = errno;
    char *start = tc_heap_alloc(tc_thread_cache(), &request);
    if (start || size >= TC_SIZE_MAX || !tc_quarantine_drain(tc_call_name(call)))
        return start;
    errno = saved_errno;
    return tc_heap_alloc(tc_thread_cache(), &request);
}

static TC_SLOW void *give_up(char *start)
{
    struct tc_block block;
    tc_block_find(start, &block);
    tc_heap_free(tc_thread_cache(), &block, TC_CALL_FREE);
    errno = ENOMEM;
    return NULL;
}

TC_INLINE bool open_record(struct tc_debug_block *block, size_t kind)
{
    union tc_table table = tc_ledger_table(block->start);
    if (tc_unlikely(!table.word || table.kind != kind))
        table = tc_ledger_swap_table(block->start, kind);
    if (tc_unlikely(!table.word))
        return false;
    block->kind = kind;
    block->record = tc_ledger_record(table, block->start);
    block->usable = tc_ledger_shape(kind)->size;
    return true;
}

TC_INLINE void *finish(struct tc_debug_block *block, tc_stack stack, enum tc_call call)
{
    /* From the moment that it is live, a scan for leaks must find the pointer somewhere. */
    __asm__("" : "+r"(block->user));
    tc_zones_write(block);
    tc_birth_announce(block, tc_birth_record(block, stack, call));
    return block->user;
}

static TC_SLOW void *alloc_any(size_t size, size_t alignment, bool zeroed, size_t spare,
                               enum tc_call call, tc_stack stack)
{
    size_t front = tc_max(alignment, TC_ALIGNMENT);
    size_t total = tc_min(front, TC_SIZE_MAX) + tc_min(size, TC_SIZE_MAX) + TC_ZONE_LEAST;
    struct tc_block heap;
    struct tc_debug_block block = {take_from_heap(total, front, spare, zeroed, call), .size = size};
    if (!block.start)
        return NULL;
    tc_block_find(block.start, &heap);
    if (!open_record(&block, heap.slab ? tc_slab_class(heap.slab) : TC_SPANS))
        return give_up(block.start);
    block.user = block.start + front;
    block.usable = heap.usable;
    if (!zeroed)
        tc_birth_fill(block.user, size);
    if (!heap.slab && tc_span_state(heap.span) == TC_SPAN_MEDIUM)
        tc_span_set_state(heap.span, TC_SPAN_CACHED);
    return finish(&block, stack, call);
}

static TC_SLOW void *alloc_ordinary(size_t size, size_t alignment, bool zeroed, size_t spare)
{
    struct tc_request request = {size, alignment, zeroed, spare};
    return tc_heap_alloc(tc_thread_cache(), &request);
}

/* tc_cache_pop, with its common case in line. */
TC_INLINE char *take_small(struct tc_cache *cache, size_t cls)
{
    char *start = tc_likely(cache) ? cache->bins.head[cls] : NULL;
    if (tc_unlikely(!start))
        return tc_cache_pop(cache, cls);
    tc_bin_set_top(&cache->bins, cls, cache->bins.top[cls] - 1);
    return start;
}

TC_INLINE void *allocate(size_t size, size_t alignment, bool zeroed, size_t spare,
                         enum tc_call call, tc_stack stack)
{
    const size_t zones = TC_ALIGNMENT + TC_ZONE_LEAST;
    if (tc_unlikely(size > TC_SMALL_MAX - zones || alignment > TC_ALIGNMENT || spare))
        return alloc_any(size, alignment, zeroed, spare, call, stack);

    struct tc_cache *cache = tc_thread_cache();
    size_t cls = tc_class_of(size + zones);
    tc_upkeep_count(cache, size);
    struct tc_debug_block block = {take_small(cache, cls), .size = size};
    if (tc_unlikely(!block.start))
        return alloc_any(size, alignment, zeroed, spare, call, stack);
    if (tc_unlikely(!open_record(&block, cls)))
        return give_up(block.start);
    block.user = block.start + TC_ALIGNMENT;
    /* Whole words, since the tail zone is written next. */
    if (zeroed)
        tc_pattern_fill(block.user, tc_round_up(size, TC_ZONE_LEAST), 0);
    else
        tc_birth_fill(block.user, tc_round_up(size, TC_ZONE_LEAST));
    return finish(&block, stack, call);
}

void *tc_debug_alloc(size_t size, size_t alignment, bool zeroed, size_t spare, enum tc_call call)
{
    if (tc_unlikely(tc_self.inside || !tc_debug_blocks_wanted()))
        return alloc_ordinary(size, alignment, zeroed, spare);
    return allocate(size, alignment, zeroed, spare, call, tc_debug_enter(call, TC_THIS_FRAME));
}

void *tc_debug_alloc_at(size_t size, size_t spare, tc_stack stack)
{
    if (tc_unlikely(tc_self.inside || !tc_debug_blocks_wanted()))
        return alloc_ordinary(size, TC_ALIGNMENT, false, spare);
    return allocate(size, TC_ALIGNMENT, false, spare, TC_CALL_REALLOC, stack);
}
