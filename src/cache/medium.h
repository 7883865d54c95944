/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The cache's medium blocks. They share one capacity in bytes, because few of
 * each size fit. A span is filed under the largest class that it can serve. Beyond
 * the classes it keeps one block, while its thread asks for the same size again and again.
 */
#ifndef TC_CACHE_MEDIUM_H
#define TC_CACHE_MEDIUM_H

#include "cache/cache.h"

TC_INLINE unsigned tc_medium_step(size_t size)
{
    return tc_scale_step(size >> TC_PAGE_SHIFT, TC_CLASS_BITS);
}

TC_INLINE unsigned tc_medium_list_of(size_t size)
{
    return size <= TC_CACHED_MAX ? tc_medium_step(size) : TC_REPEATED_STEP;
}

/* The smallest class that holds 1 to TC_CACHED_MAX bytes. */
TC_INLINE unsigned tc_medium_class_of(size_t size)
{
    return tc_medium_step(size - 1) + 1;
}

TC_INLINE size_t tc_medium_class_size(unsigned step)
{
    return tc_scale_value(step, TC_CLASS_BITS) << TC_PAGE_SHIFT;
}

TC_INLINE struct tc_span *tc_medium_unlink(struct tc_medium *medium, unsigned step)
{
    struct tc_span *span = medium->lists[step];
    tc_assert(span->state == TC_SPAN_CACHED && tc_medium_list_of(tc_span_usable(span)) == step);
    medium->lists[step] = span->next;
    medium->occupied &= ~((uint64_t)!span->next << step);
    tc_lower(&medium->bytes, tc_span_usable(span));
    tc_pool_note_level(&medium->pool, medium->bytes);
    return span;
}

/* A CACHED span for a request: of its class or up to a quarter larger, or the repeated one; or
 * NULL. */
TC_INLINE struct tc_span *tc_medium_pop(struct tc_medium *medium, size_t size)
{
    if (tc_unlikely(size > TC_CACHED_MAX))
        return medium->lists[TC_REPEATED_STEP] && medium->repeated - size < TC_PAGE
                   ? tc_medium_unlink(medium, TC_REPEATED_STEP)
                   : NULL;
    unsigned step = tc_medium_class_of(size);
    /* Classes further up to try: small blocks are numerous, so their waste counts for most. */
    unsigned reach = tc_min(step >> TC_CLASS_BITS, 2);
    uint64_t near = medium->occupied >> step & ((2U << reach) - 1);
    return near ? tc_medium_unlink(medium, step + tc_lowest_bit(near)) : NULL;
}

/* Whether it keeps a block of this usable size, given room. */
TC_INLINE bool tc_medium_wants(const struct tc_medium *medium, size_t size)
{
    return size <= TC_CACHED_MAX || (size == medium->repeated && !medium->lists[TC_REPEATED_STEP]);
}

TC_INLINE bool tc_medium_has_room(const struct tc_medium *medium, size_t size)
{
    return medium->bytes + size <= medium->pool.keep;
}

TC_INLINE void tc_medium_push(struct tc_medium *medium, struct tc_span *span)
{
    unsigned step = tc_medium_list_of(tc_span_usable(span));
    tc_assert(span->state == TC_SPAN_MEDIUM && span->kind == TC_ORDINARY && !span->claimable);
    tc_assert(step < TC_MEDIUM_STEPS && tc_medium_has_room(medium, tc_span_usable(span)));
    tc_span_set_state(span, TC_SPAN_CACHED);
    span->next = medium->lists[step];
    tc_store_release(&medium->lists[step], span); /* a forked child may follow the list */
    medium->occupied |= (uint64_t)1 << step;
    tc_raise(&medium->bytes, tc_span_usable(span));
}

/* Records that a request of `size` bytes found nothing, which is what grows the capacity. */
void tc_medium_note_miss(struct tc_cache *cache, size_t size);

/* Frees cached blocks until `size` more would fit. Fails if they never could. */
bool tc_medium_make_room(struct tc_medium *medium, size_t size);

/* Lowers the capacity, and returns it. The caller settles with the budget. */
size_t tc_medium_shrink(struct tc_medium *medium, size_t capacity);

/* Frees every span on the lists. It trusts no count, as a fork may have left those half changed. */
void tc_medium_free_lists(struct tc_medium *medium);

void tc_medium_end_period(struct tc_medium *medium);

/*
 * Brackets a thread's use of its medium blocks from outside the gate. If the cache is closed, the
 * first returns false, and the second is still called.
 */
TC_INLINE bool tc_medium_begin_use(struct tc_cache *cache)
{
    tc_store_trailing(&cache->medium.in_use, true);
    tc_compiler_barrier();
    return tc_likely(tc_load_ordered(&cache->state) == TC_CACHE_OPEN);
}

TC_INLINE void tc_medium_end_use(struct tc_cache *cache)
{
    tc_store_release(&cache->medium.in_use, false);
}

#endif
