/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing a tier, and what to do when memory runs out. */
#include "arena/idle.h"
#include "arena/pages.h"
#include "cache/takeback.h"
#include "heap/heap.h"
#include "heap/trim.h"
#include "heap/upkeep.h"
#include "span/bets.h"
#include "span/huge.h"
#include "span/mappings.h"
#include "span/purge.h"
#include "span/resident.h"
#include "span/shed.h"
#include "span/stagger.h"
#include "span/supply.h"
#include "sys/futex.h"
#include "sys/options.h"

#include <errno.h>
#include <string.h>

static tcalloc_limit_handler limit_handler;

tcalloc_limit_handler tc_heap_set_limit_handler(tcalloc_limit_handler handler)
{
    return tc_exchange(&limit_handler, handler);
}

bool tc_heap_call_limit_handler(size_t size)
{
    static TC_THREAD_LOCAL bool in_handler;
    /* The most that a request can add: a slab, or its size rounded to a class. */
    size_t growth = tc_max(size + TC_MAX_PAGE_SIZE, TC_SLAB_MAX);
    tcalloc_limit_handler handler = tc_load_acquire(&limit_handler);
    if (!handler || in_handler || size >= TC_SIZE_MAX || !tc_resident_at_limit(growth))
        return false;
    int saved_errno = errno;
    in_handler = true;
    bool again = handler(size);
    in_handler = false;
    errno = saved_errno;
    return again;
}

bool tc_heap_is_huge(size_t size)
{
    size_t threshold = tc_load(&tc_options.mmap_threshold);
    return threshold == TC_UNSET ? size > TC_MEDIUM_MAX : size > TC_SMALL_MAX && size >= threshold;
}

size_t tc_heap_size_for(size_t size, size_t alignment)
{
    if ((size | alignment) >= TC_SIZE_MAX)
        return 0;
    size = tc_max(size, 1);
    size_t aligned_size = tc_round_up(size, alignment);
    if (aligned_size <= TC_SMALL_MAX)
        return tc_classes[tc_class_of(aligned_size)].size;
    return tc_heap_span_size_for(size);
}

static struct tc_span *alloc_huge(struct tc_space *space, size_t size, size_t alignment)
{
    struct tc_span *span = NULL;
    if (tc_load(&tc_options.mmap_threshold) == TC_UNSET) {
        span = tc_span_reuse(space, size, alignment);
        if (!span)
            span = tc_span_borrow(space, size, alignment);
        if (!span)
            span = tc_span_from_moved_pages(space, size, alignment);
    }
    return span ? span : tc_huge_alloc(space, size, alignment);
}

/* A cached span of the class for `size`, if its block suits the request. */
static struct tc_span *take_cached(struct tc_cache *cache, const struct tc_request *request,
                                   size_t size)
{
    struct tc_span *span = tc_cache_pop_span(cache, size);
    if (!span)
        return NULL;
    span->zero = false;
    if (tc_is_aligned(tc_span_block(span), request->alignment) &&
        (!request->exact || tc_span_usable(span) == size))
        return span;
    tc_span_free(span);
    return NULL;
}

static struct tc_span *alloc_span(struct tc_cache *cache, const struct tc_request *request,
                                  size_t size)
{
    size_t rounded = tc_heap_span_size_for(size);
    size_t alignment = tc_max(request->alignment, TC_PAGE);
    bool huge = (tc_heap_is_huge(size) && !request->as_span && tc_mappings_allow(1)) ||
                alignment > TC_MEDIUM_MAX;
    struct tc_span *span = cache && !huge ? take_cached(cache, request, size) : NULL;
    if (span)
        return span;
    bool staggered =
        size >= TC_LEAST_STAGGERED && request->alignment <= TC_CACHE_LINE && !request->exact;
    rounded += staggered ? TC_PAGE : 0;
    struct tc_space *space = tc_cache_arena(cache)->space;
    span = tc_unlikely(huge) ? alloc_huge(space, rounded, alignment)
                             : tc_span_alloc(space, rounded, alignment, size);
    if (span && !request->zeroed)
        tc_bet_on_first(span, size);
    if (span && staggered)
        tc_stagger(span);
    return span;
}

TC_INLINE void *try_alloc(struct tc_cache *cache, const struct tc_request *request, size_t spare)
{
    size_t size = tc_max(request->size + spare, 1);
    size_t aligned_size = tc_round_up(size, request->alignment);
    void *block;
    if (aligned_size <= TC_SMALL_MAX && !request->as_span) {
        block = tc_cache_pop(cache, tc_class_of(aligned_size));
        if (!block)
            return NULL;
        *tc_mark_word(block) = 0;
        if (request->zeroed)
            memset(block, 0, request->size + spare);
    } else {
        struct tc_span *span = alloc_span(cache, request, size);
        if (!span)
            return NULL;
        if (request->zeroed && !span->zero)
            tc_span_clear(span, span->offset + request->size + spare);
        block = tc_heap_hand_out(span, request->size);
    }
    tc_assert(tc_is_aligned(block, tc_max(request->alignment, TC_ALIGNMENT)));
    return block;
}

/* Whether the request would fail even if all free and cached memory were given up for it. */
static bool is_hopeless(size_t size)
{
    size_t limit = tc_load(&tc_options.limit);
    size_t spare = tc_arenas_free_bytes() + tc_min(tc_load(&tc_options.cache_budget), TC_SIZE_MAX);
    tc_for_each_space (space)
        spare += tc_excess(tc_load(&space->mapped), tc_load(&space->used));
    size_t lacking = tc_excess(size, spare) / tc_page_size * tc_page_size;
    if (limit && size > limit)
        return true;
    char *trial = lacking ? tc_memory_map(lacking) : NULL;
    if (trial)
        tc_memory_unmap(trial, lacking);
    return lacking && !trial;
}

/* Tries again, and if need be once more with all free memory given back. */
static void *retry(const struct tc_request *request)
{
    size_t spare = request->exact ? request->spare : 0;
    void *block = try_alloc(NULL, request, spare);
    if (block)
        return block;
    tc_slabs_purge(TC_ALL_SLABS, SIZE_MAX, &TC_ENDLESS_SLICE);
    tc_purge_all(0);
    tc_spaces_unmap_free();
    if (tc_spaces_await_shedding())
        tc_spaces_unmap_free();
    return try_alloc(NULL, request, spare);
}

static TC_COLD void *alloc_when_short(const struct tc_request *request)
{
    /* What other threads are purging counts as in use until they have finished. */
    if (is_hopeless(request->size) && (!tc_spaces_await_shedding() || is_hopeless(request->size)))
        return NULL;
    bool sleepers_have_more = tc_heap_gather(tc_thread_cache());
    void *block = retry(request);
    if (block || !sleepers_have_more)
        return block;
    tc_sleep_ms(TC_STORES_SEEN_MS);
    tc_heap_gather(NULL);
    return retry(request);
}

void *tc_heap_alloc(struct tc_cache *cache, const struct tc_request *request)
{
    tc_assert(tc_gate_depth > 0);
    if (tc_unlikely((request->size | request->alignment) >= TC_SIZE_MAX))
        return NULL;
    tc_upkeep_count(cache, request->size);
    void *block = try_alloc(cache, request, request->spare);
    tc_upkeep_review(request->size);
    return tc_likely(block) ? block : alloc_when_short(request);
}

/* The caller has claimed it. */
static void free_span(struct tc_cache *cache, struct tc_span *span)
{
    size_t size = tc_span_usable(span);
    /* A program that sets the threshold expects its mappings to go back at once. */
    if (tc_span_state(span) == TC_SPAN_HUGE)
        tc_huge_free(span, tc_load(&tc_options.mmap_threshold) == TC_UNSET
                               ? tc_idle_room_for(span->size)
                               : 0);
    else if (tc_unlikely(span->may_have_advice) && !tc_advice_reset(span, 0))
        tc_huge_free(span, 0);
    else
        tc_cache_push_span(cache, span);
    tc_upkeep_count(cache, size);
    tc_upkeep_review(size);
}

bool tc_heap_free(struct tc_cache *cache, const struct tc_block *block)
{
    tc_assert(tc_gate_depth > 0);
    if (tc_unlikely(!tc_heap_claim_block(block)))
        return false;
    if (tc_block_is_small(block)) {
        tc_cache_push(cache, block->cls, block->base);
        tc_upkeep_count(cache, block->room);
        tc_upkeep_review(block->room);
    } else {
        free_span(cache, block->span);
    }
    return true;
}

void tc_heap_free_part_purged(struct tc_span *span, size_t purged)
{
    tc_assert(!span->offset && tc_span_state(span) != TC_SPAN_HUGE);
    if (!tc_heap_claim(span, span->start))
        return;
    tc_span_free_part_purged(span, purged);
}

bool tc_heap_try_free_span(struct tc_span *span, const void *p)
{
    struct tc_cache *cache = tc_thread_cache();
    if (!cache || !tc_gate_try())
        return false;
    bool claimed = tc_heap_claim(span, p);
    if (claimed)
        free_span(cache, span);
    tc_gate_leave();
    return claimed;
}
