/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizing the bins of spans. */
#include "cache/spans.h"

#include "cache/budget.h"
#include "span/supply.h"

/* The largest go first: that makes room for the most spans. */
static void evict_down_to(struct tc_cache *cache, size_t bytes)
{
    struct tc_bins *bins = &cache->bins;
    if (bins->span_bytes > bytes && bins->of[TC_REPEATED_BIN].head)
        tc_cache_flush_oldest(cache, TC_REPEATED_BIN, 1, NULL);
    for (size_t index = TC_BINS - 1; bins->span_bytes > bytes;) {
        if (bins->of[index].head)
            tc_cache_flush_oldest(cache, index, 1, NULL);
        else
            index--;
    }
}

/* Returns whether the request repeats the last one beyond the classes. */
static bool note_large_miss(struct tc_cache *cache, size_t size)
{
    tc_cache_flush_oldest(cache, TC_REPEATED_BIN, tc_bin_count(&cache->bins.of[TC_REPEATED_BIN]),
                          NULL);
    cache->bins.repeated = size == cache->last_large && size <= TC_MOST_REPEATED ? size : 0;
    cache->last_large = size;
    return cache->bins.repeated;
}

static void note_miss(struct tc_cache *cache, size_t size)
{
    struct tc_pool *pool = &cache->span_pool;
    bool large = size > TC_CACHED_MAX;
    size = large ? tc_round_up(size, TC_PAGE) : tc_medium_class_size(tc_medium_class_of(size));
    if (large && !note_large_miss(cache, size))
        return;
    tc_pool_note_level(
        &cache->states[tc_span_bin_for_size(&cache->bins, size) - cache->bins.of].pool, 0);
    size_t missed = tc_pool_note_miss(pool, size);
    size_t most =
        large ? size : tc_max(TC_MEDIUM_MOST_BLOCKS * size, cache->share / TC_SPANS_SHARE);
    if (missed && pool->keep < most && tc_budget_take(cache, 0, missed))
        tc_raise(&pool->keep, missed);
}

struct tc_span *tc_cache_pop_span(struct tc_cache *cache, size_t size)
{
    struct tc_bin *bin = tc_span_bin_for_request(&cache->bins, size);
    struct tc_span *span = bin->head;
    if (span) {
        tc_bin_set_top(bin, bin->top - 1);
        tc_lower(&cache->bins.span_bytes, tc_span_usable(span));
    } else {
        note_miss(cache, size);
    }
    return span;
}

/* Returns whether the bin can then take a span of this size. */
static bool make_room(struct tc_cache *cache, struct tc_bin *bin, size_t size)
{
    struct tc_pool *pool = &cache->span_pool;
    size_t index = (size_t)(bin - cache->bins.of);
    size_t before = cache->bins.span_bytes;
    if (size > pool->keep) {
        tc_pool_note_spill(pool, size);
        return false;
    }
    if (!bin->base) {
        tc_cache_enlarge_bin(cache, index, index == TC_REPEATED_BIN ? 1 : TC_SPAN_BIN_ROOM);
        bin->end = bin->base + cache->states[index].room;
    }
    if (bin->top == bin->end)
        return false;
    evict_down_to(cache, pool->keep - size);
    tc_pool_note_spill(pool, before - cache->bins.span_bytes);
    return true;
}

void tc_cache_push_span(struct tc_cache *cache, struct tc_span *span)
{
    struct tc_bin *bin = cache ? tc_span_bin_for_size(&cache->bins, tc_span_usable(span)) : NULL;
    if (bin && make_room(cache, bin, tc_span_usable(span)))
        tc_span_bin_push(&cache->bins, bin, bin->top, span);
    else
        tc_span_free(span);
}

size_t tc_cache_shrink_spans(struct tc_cache *cache, size_t capacity)
{
    evict_down_to(cache, capacity);
    tc_store(&cache->span_pool.keep, capacity);
    return capacity;
}
