/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizing the bins of spans. */
#include "cache/spans.h"

#include "cache/budget.h"
#include "span/supply.h"

#include <string.h>

_Static_assert(TC_REPEATED_BIN + TC_MEDIUM_STEPS + 1 == TC_DEPOTS, "a depot has its bin's index");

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

static void grow_pool(struct tc_cache *cache, size_t size, size_t more)
{
    size_t most = size > TC_CACHED_MAX
                      ? size
                      : tc_max(TC_MEDIUM_MOST_BLOCKS * size, cache->share / TC_SPANS_SHARE);
    if (more && cache->span_pool.keep < most && tc_budget_take(cache, 0, more))
        tc_raise(&cache->span_pool.keep, more);
}

static void give_bin_an_array(struct tc_cache *cache, size_t index)
{
    struct tc_bin *bin = &cache->bins.of[index];
    if (!bin->base) {
        tc_cache_enlarge_bin(cache, index, index == TC_REPEATED_BIN ? 1 : TC_SPAN_BIN_ROOM);
        bin->end = bin->base + cache->states[index].room;
    }
}

/* A span from the depot, or NULL. As many more as there is room for go into the empty bin. */
static struct tc_span *refill(struct tc_cache *cache, size_t index, size_t size)
{
    struct tc_depot *depot = &tc_arenas[tc_space_index(cache->arena->space)].depots[index];
    if (!tc_load(&depot->in_use))
        return NULL;
    void *spans[TC_SPAN_BIN_ROOM];
    size_t room = tc_excess(cache->span_pool.keep, cache->bins.span_bytes) / size;
    size_t wanted = tc_min(1 + room, TC_SPAN_BIN_ROOM);
    size_t count = tc_depot_serve(depot, spans + wanted, wanted);
    if (!count)
        return NULL;
    struct tc_bin *bin = &cache->bins.of[index];
    give_bin_an_array(cache, index);
    memcpy(bin->base, spans + wanted - count, (count - 1) * sizeof *spans);
    tc_raise(&cache->bins.span_bytes, (count - 1) * size);
    tc_bin_set_top(bin, bin->base + count - 1);
    grow_pool(cache, size, tc_load(&depot->count) ? size : 0);
    return spans[wanted - 1];
}

static struct tc_span *serve_miss(struct tc_cache *cache, size_t size)
{
    bool large = size > TC_CACHED_MAX;
    size = large ? tc_round_up(size, TC_PAGE) : tc_medium_class_size(tc_medium_class_of(size));
    if (large && !note_large_miss(cache, size))
        return NULL;
    size_t index = (size_t)(tc_span_bin_for_size(&cache->bins, size) - cache->bins.of);
    tc_pool_note_level(&cache->states[index].pool, 0);
    cache->states[index].used = true;
    grow_pool(cache, size, tc_pool_note_miss(&cache->span_pool, size));
    return refill(cache, index, size);
}

struct tc_span *tc_cache_pop_span(struct tc_cache *cache, size_t size)
{
    struct tc_bin *bin = tc_span_bin_for_request(&cache->bins, size);
    struct tc_span *span = bin->head;
    if (!span)
        return serve_miss(cache, size);
    tc_bin_set_top(bin, bin->top - 1);
    tc_lower(&cache->bins.span_bytes, tc_span_usable(span));
    return span;
}

/* Whether threads other than this one take their spans from a space. */
static bool serves_others(const struct tc_cache *cache, size_t space)
{
    size_t threads = 0;
    for (size_t index = space; index < tc_load(&tc_arenas_in_use);
         index += tc_load(&tc_spaces_in_use))
        threads += tc_load(&tc_arenas[index].threads);
    return threads > (space == tc_space_index(cache->arena->space));
}

/*
 * Offers a span, and then those in its bin, to its space's depot. Returns whether it was taken.
 * Only a thread that frees a size and does not ask for it does so. Where blocks go both ways, the
 * caches even most of it out, and the rest packs better in a space.
 */
static bool pass_on(struct tc_cache *cache, struct tc_bin *bin, struct tc_span *span)
{
    size_t size = tc_span_usable(span);
    if (cache->states[bin - cache->bins.of].used || size <= TC_SMALL_MAX || size > TC_CACHED_MAX ||
        size != tc_medium_class_size(tc_medium_step(size)) || !serves_others(cache, span->space))
        return false;
    void *spans[1 + TC_SPAN_BIN_ROOM] = {span};
    size_t count = 1;
    for (; count <= tc_bin_count(bin) && tc_span_usable(*(bin->top - count)) == size; count++)
        spans[count] = *(bin->top - count);
    tc_span_set_state(span, TC_SPAN_CACHED);
    count =
        tc_depot_offer(&tc_arenas[span->space].depots[bin - cache->bins.of], size, spans, count);
    if (!count)
        return false;
    if (count > 1) {
        tc_bin_set_top(bin, bin->top - (count - 1));
        tc_lower(&cache->bins.span_bytes, (count - 1) * size);
    }
    grow_pool(cache, size, size);
    return true;
}

/* Returns whether the bin can then take a span of this size. */
static bool make_room(struct tc_cache *cache, struct tc_bin *bin, size_t size)
{
    struct tc_pool *pool = &cache->span_pool;
    size_t before = cache->bins.span_bytes;
    if (size > pool->keep) {
        tc_pool_note_spill(pool, size);
        return false;
    }
    if (bin->top == bin->end)
        return false;
    evict_down_to(cache, pool->keep - size);
    tc_pool_note_spill(pool, before - cache->bins.span_bytes);
    return true;
}

void tc_cache_push_span(struct tc_cache *cache, struct tc_span *span)
{
    size_t size = tc_span_usable(span);
    struct tc_bin *bin = cache ? tc_span_bin_for_size(&cache->bins, size) : NULL;
    if (bin) {
        give_bin_an_array(cache, (size_t)(bin - cache->bins.of));
        bool full = bin->top == bin->end || !tc_span_bins_have_room(cache, size);
        if (full && pass_on(cache, bin, span))
            return;
    }
    if (bin && make_room(cache, bin, size))
        tc_span_bin_push(&cache->bins, bin, bin->top, span, size);
    else
        tc_span_free(span);
}

size_t tc_cache_shrink_spans(struct tc_cache *cache, size_t capacity)
{
    evict_down_to(cache, capacity);
    tc_store(&cache->span_pool.keep, capacity);
    return capacity;
}
