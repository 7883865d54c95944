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

void tc_medium_note_miss(struct tc_cache *cache, size_t size)
{
    struct tc_medium *medium = &cache->medium;
    medium->busy = true;
    /* Only a thread that also frees such blocks has any use for more. */
    if (medium->overflowed &&
        (medium->capacity < TC_MEDIUM_MOST_BLOCKS * size || tc_budget_plentiful()) &&
        tc_cache_grow(cache, TC_CLASSES, size))
        medium->capacity += size;
    medium->overflowed = false;
}

bool tc_medium_make_room(struct tc_cache *cache, size_t size)
{
    struct tc_medium *medium = &cache->medium;
    medium->overflowed = true;
    if (size > medium->capacity)
        return false;
    evict_down_to(medium, medium->capacity - size);
    return true;
}

void tc_medium_shrink(struct tc_cache *cache, size_t capacity)
{
    struct tc_medium *medium = &cache->medium;
    evict_down_to(medium, capacity);
    tc_budget_give(cache, medium->capacity - capacity);
    medium->capacity = capacity;
}
