/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing a tier, and what to do when memory runs out. */
#include "heap/heap.h"
#include "heap/upkeep.h"
#include "span/huge.h"
#include "span/purge.h"
#include "span/resident.h"
#include "span/shed.h"
#include "span/supply.h"
#include "sys/options.h"

#include <errno.h>
#include <string.h>

static tcalloc_limit_handler limit_handler;

tcalloc_limit_handler tc_heap_set_limit_handler(tcalloc_limit_handler handler)
{
    return tc_exchange(&limit_handler, handler);
}

bool tc_heap_is_huge(size_t size)
{
    size_t threshold = tc_load(&tc_options.mmap_threshold);
    return threshold == TC_UNSET ? size > TC_MEDIUM_MAX : size > TC_SMALL_MAX && size >= threshold;
}

static struct tc_span *alloc_huge(struct tc_space *space, size_t size, size_t alignment,
                                  bool zeroed)
{
    /* Fresh pages are zero without being touched, which is what a huge calloc counts on. */
    struct tc_span *span = NULL;
    if (!zeroed && tc_load(&tc_options.mmap_threshold) == TC_UNSET) {
        span = tc_span_reuse(space, size, alignment);
        if (!span)
            span = tc_span_borrow(space, size, alignment);
    }
    return span ? span : tc_huge_alloc(space, size, alignment);
}

static struct tc_span *alloc_span(struct tc_cache *cache, size_t size, size_t alignment,
                                  bool zeroed)
{
    size_t rounded = tc_round_up(size, TC_PAGE);
    alignment = tc_max(alignment, TC_PAGE);
    if (tc_unlikely(tc_heap_is_huge(size) || alignment > TC_MEDIUM_MAX))
        return alloc_huge(tc_cache_arena(cache)->space, rounded, alignment, zeroed);

    if (cache && size <= TC_CACHED_MAX) {
        unsigned step = tc_medium_class_of(size);
        struct tc_span *span = tc_medium_pop(&cache->medium, step);
        if (span && tc_is_aligned(span->start, alignment)) {
            span->zero = false;
            return span;
        }
        if (span)
            tc_span_free(span, TC_SPAN_CACHED);
        rounded = tc_medium_class_size(step);
        tc_medium_note_miss(cache, rounded);
    }
    return tc_span_alloc(tc_cache_arena(cache)->space, rounded, alignment, TC_USE_UNKNOWN);
}

TC_INLINE void *try_alloc(struct tc_cache *cache, const struct tc_request *request, size_t spare)
{
    size_t size = tc_max(request->size + spare, 1);
    size_t aligned_size = tc_round_up(size, request->alignment);
    void *block;
    bool is_zero = false;
    if (aligned_size <= TC_SMALL_MAX) {
        block = tc_cache_pop(cache, tc_class_of(aligned_size));
        if (!block)
            return NULL;
        *tc_mark_word(block) = 0;
    } else {
        struct tc_span *span = alloc_span(cache, size, request->alignment, request->zeroed);
        if (!span)
            return NULL;
        block = span->start;
        is_zero = span->zero;
        span->requested = request->size;
        if (tc_span_state(span) != TC_SPAN_HUGE)
            tc_span_set_state(span, TC_SPAN_MEDIUM);
    }
    return request->zeroed && !is_zero ? memset(block, 0, request->size) : block;
}

/* Gives back all that this thread can and tries again, for as long as the handler asks. */
static TC_COLD void *alloc_when_short(const struct tc_request *request)
{
    static TC_THREAD_LOCAL bool in_handler;
    /* The most that a request can add: a slab, or its size rounded to a class. */
    size_t growth = tc_max(request->size + TC_MAX_PAGE_SIZE, TC_SLAB_MAX);
    int saved_errno = errno;
    for (;;) {
        tc_heap_gather(tc_thread_cache());
        void *block = try_alloc(NULL, request, 0);
        if (!block) {
            tc_purge_all(0);
            tc_spaces_unmap_free();
            if (tc_spaces_await_shedding())
                tc_spaces_unmap_free();
            block = try_alloc(NULL, request, 0);
        }
        errno = block ? saved_errno : ENOMEM;
        tcalloc_limit_handler handler = tc_load_acquire(&limit_handler);
        if (block || !handler || in_handler || !tc_resident_at_limit(growth))
            return block;
        in_handler = true;
        int again = handler(request->size);
        in_handler = false;
        if (!again) {
            errno = ENOMEM;
            return NULL;
        }
    }
}

void *tc_heap_alloc(struct tc_cache *cache, const struct tc_request *request)
{
    if (tc_unlikely((request->size | request->alignment) >= TC_SIZE_MAX)) {
        errno = ENOMEM;
        return NULL;
    }
    tc_upkeep_count(cache, request->size);
    void *block = try_alloc(cache, request, request->spare);
    return tc_likely(block) ? block : alloc_when_short(request);
}

bool tc_heap_free(struct tc_cache *cache, const struct tc_block *block)
{
    struct tc_span *span = block->span;
    bool freed = true;
    if (tc_block_is_small(block)) {
        uint64_t mark = tc_mark_for(block->base, block->slab->key);
        if (tc_unlikely(*tc_mark_word(block->base) == mark))
            return false;
        *tc_mark_word(block->base) = mark;
        tc_cache_push(cache, block->cls, block->base);
    } else if (tc_span_state(span) == TC_SPAN_HUGE) {
        freed = tc_huge_free(span);
    } else if (cache && span->size <= TC_CACHED_MAX &&
               (tc_medium_has_room(&cache->medium, span->size) ||
                tc_medium_make_room(cache, span->size))) {
        tc_medium_push(&cache->medium, span);
    } else {
        freed = tc_span_free(span, TC_SPAN_MEDIUM);
    }
    tc_upkeep_count(cache, block->room);
    return freed;
}
