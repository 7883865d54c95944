/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizing the cache's medium part. */
#include "cache/medium.h"

#include "cache/budget.h"
#include "span/supply.h"

/* The largest go first: that makes room for the most blocks. */
static void evict_down_to(struct tc_medium *medium, size_t bytes)
{
    while (medium->bytes > bytes)
        tc_span_free(tc_medium_unlink(medium, tc_highest_bit(medium->occupied)));
}

/* Returns whether the request repeats the last one beyond the classes. */
static bool note_large_miss(struct tc_medium *medium, size_t size)
{
    if (medium->lists[TC_REPEATED_STEP])
        tc_span_free(tc_medium_unlink(medium, TC_REPEATED_STEP));
    medium->repeated = size == medium->last_large && size <= TC_MOST_REPEATED ? size : 0;
    medium->last_large = size;
    return medium->repeated;
}

void tc_medium_note_miss(struct tc_cache *cache, size_t size)
{
    struct tc_pool *pool = &cache->medium.pool;
    bool large = size > TC_CACHED_MAX;
    if (large && !note_large_miss(&cache->medium, size))
        return;
    size_t missed = tc_pool_note_miss(pool, size);
    if (missed && pool->keep < (large ? 1 : TC_MEDIUM_MOST_BLOCKS) * size &&
        tc_budget_take(cache, 0, missed))
        pool->keep += missed;
}

bool tc_medium_make_room(struct tc_medium *medium, size_t size)
{
    size_t before = medium->bytes;
    bool fits = size <= medium->pool.keep;
    if (fits)
        evict_down_to(medium, medium->pool.keep - size);
    tc_pool_note_spill(&medium->pool, fits ? before - medium->bytes : size);
    return fits;
}

size_t tc_medium_shrink(struct tc_medium *medium, size_t capacity)
{
    evict_down_to(medium, capacity);
    return medium->pool.keep = capacity;
}

void tc_medium_free_lists(struct tc_medium *medium)
{
    for (size_t step = 0; step < TC_MEDIUM_STEPS; step++) {
        for (struct tc_span *span; (span = medium->lists[step]);) {
            medium->lists[step] = span->next;
            tc_span_free(span);
        }
    }
}

void tc_medium_end_period(struct tc_medium *medium)
{
    evict_down_to(medium, medium->bytes - tc_pool_end_period(&medium->pool, medium->bytes));
}
