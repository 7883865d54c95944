/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The bins of spans. A span is filed under the largest class that it can serve. Beyond the classes,
 * one span is kept while its thread asks for that size again and again.
 *
 * These bins hold records and not blocks, so a cached span is known to be free whatever the program
 * writes to it, and none of its pages is touched.
 */
#ifndef TC_CACHE_SPANS_H
#define TC_CACHE_SPANS_H

#include "cache/cache.h"

/* The bin for a request, which may be empty: its class's, or one up to a quarter larger. */
TC_INLINE struct tc_bin *tc_span_bin_for_request(struct tc_bins *bins, size_t size)
{
    if (tc_unlikely(size > TC_CACHED_MAX))
        return &bins->of[bins->repeated - size < TC_PAGE ? TC_REPEATED_BIN : TC_BINS - 1];
    unsigned step = tc_medium_class_of(size);
    struct tc_bin *bin = &bins->of[TC_REPEATED_BIN + step];
    /* Small spans are numerous, so their waste counts for most. */
    for (size_t reach = tc_min(step >> TC_CLASS_BITS, TC_SPAN_REACH);
         tc_unlikely(!tc_load_plain(&bin->head)) && reach; reach--)
        bin++;
    return bin;
}

/* The bin that keeps spans of this usable size, or NULL. */
TC_INLINE struct tc_bin *tc_span_bin_for_size(struct tc_bins *bins, size_t usable)
{
    if (tc_unlikely(usable > TC_CACHED_MAX))
        return usable == bins->repeated ? &bins->of[TC_REPEATED_BIN] : NULL;
    return &bins->of[TC_REPEATED_BIN + tc_medium_step(usable)];
}

TC_INLINE bool tc_span_bins_have_room(const struct tc_cache *cache, size_t usable)
{
    return cache->bins.span_bytes + usable <= tc_load(&cache->span_pool.keep);
}

/* Takes a span that the caller has claimed, as tc_bin_push does. */
TC_INLINE void tc_span_bin_push(struct tc_bins *bins, struct tc_bin *bin, void **top,
                                struct tc_span *span, size_t usable)
{
    tc_assert((span->state == TC_SPAN_MEDIUM || span->state == TC_SPAN_CACHED) &&
              span->kind == TC_ORDINARY && !span->claimable);
    tc_span_set_state(span, TC_SPAN_CACHED);
    tc_raise(&bins->span_bytes, usable);
    tc_bin_push(bin, top, span);
}

/* The rest are for a thread inside the gate. */

/* A CACHED span with room for `size` bytes, or NULL. Misses are what grows the capacity. */
struct tc_span *tc_cache_pop_span(struct tc_cache *cache, size_t size);

/* Takes a span that the caller has claimed. With no room for it, it goes to its space. */
void tc_cache_push_span(struct tc_cache *cache, struct tc_span *span);

/* Lowers the capacity, and returns it. The caller settles with the budget. */
size_t tc_cache_shrink_spans(struct tc_cache *cache, size_t capacity);

#endif
