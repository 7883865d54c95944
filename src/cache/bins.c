/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filling, flushing and sizing the bins. */
#include "cache/budget.h"
#include "cache/medium.h"

#include <string.h>

static size_t count_of(const struct tc_cache *cache, size_t cls)
{
    const struct tc_bins *bins = &cache->bins;
    tc_assert(bins->base[cls] <= bins->top[cls] && bins->top[cls] <= bins->end[cls]);
    tc_assert(bins->head[cls] == (bins->top[cls] ? bins->top[cls][-1] : NULL));
    return (size_t)(bins->top[cls] - bins->base[cls]);
}

static void flush_oldest(struct tc_cache *cache, size_t cls, size_t count,
                         const struct tc_arena *home)
{
    if (!count)
        return;
    void **base = cache->bins.base[cls];
    tc_assert(count <= count_of(cache, cls));
    size_t kept = count_of(cache, cls) - count;
    tc_arena_flush(home, cls, base, count);
    memmove(base, base + count, kept * sizeof *base);
    tc_bin_set_top(&cache->bins, cls, base + kept);
}

/* Lowers a bin's capacity, and returns the bytes that it still has. */
static size_t shrink_bin(struct tc_cache *cache, size_t cls, size_t capacity)
{
    flush_oldest(cache, cls, tc_excess(count_of(cache, cls), capacity), NULL);
    cache->states[cls].pool.keep = capacity;
    if (cache->bins.base[cls])
        cache->bins.end[cls] = cache->bins.base[cls] + capacity;
    return capacity * tc_classes[cls].size;
}

static void move_to_larger_array(struct tc_cache *cache, size_t cls, size_t room)
{
    struct tc_bins *bins = &cache->bins;
    size_t count = count_of(cache, cls);
    cache->slots[cache->slots_used++] = NULL;
    void **array = cache->slots + cache->slots_used;
    cache->states[cls].room = (uint16_t)room;
    cache->slots_used += room;
    tc_assert(cache->slots_used <= tc_cache_slots());
    if (count)
        memcpy(array, bins->base[cls], count * sizeof *array);
    tc_store(&bins->base[cls], array);
    tc_store(&bins->top[cls], array + count);
}

static bool grow_bin(struct tc_cache *cache, size_t cls, size_t missed)
{
    struct tc_bin_state *state = &cache->states[cls];
    size_t size = tc_classes[cls].size;
    size_t capacity = tc_bin_grown(state->pool.keep, size, missed);
    if (capacity == state->pool.keep ||
        !tc_budget_take(cache, (capacity - state->pool.keep) * size, 0))
        return false;
    if (capacity > state->room)
        move_to_larger_array(cache, cls, tc_bin_room(capacity, size));
    tc_assert(capacity <= state->room && !cache->bins.base[cls][-1]);
    state->pool.keep = capacity;
    cache->bins.end[cls] = cache->bins.base[cls] + capacity;
    return true;
}

size_t tc_cache_slots(void)
{
    size_t slots = 0;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_classes[cls].size;
        for (size_t room = 0; room < tc_bin_most(size); slots += 1 + room)
            room = tc_bin_room(room + 1, size);
    }
    return slots;
}

static void *take_one(struct tc_arena *arena, size_t cls)
{
    void *block = NULL;
    tc_arena_refill(arena, cls, &block + 1, 1);
    return block;
}

void *tc_cache_pop(struct tc_cache *cache, size_t cls)
{
    if (!cache)
        return take_one(tc_arenas, cls);
    struct tc_bins *bins = &cache->bins;
    size_t count = count_of(cache, cls);
    if (!count) {
        struct tc_pool *pool = &cache->states[cls].pool;
        tc_cache_spend(cache, TC_SLOW_CALL_WEIGHT);
        cache->states[cls].used = true;
        tc_pool_note_level(pool, 0);
        grow_bin(cache, cls, tc_pool_note_miss(pool, (pool->keep + 1) / 2));
        size_t wanted = (pool->keep + 1) / 2;
        if (!wanted)
            return take_one(tc_cache_arena(cache), cls);
        void **base = bins->base[cls];
        count = tc_arena_refill(tc_cache_arena(cache), cls, base + wanted, wanted);
        if (!count)
            return NULL;
        if (count < wanted)
            memmove(base, base + wanted - count, count * sizeof *base);
    }
    tc_bin_set_top(bins, cls, bins->base[cls] + count - 1);
    return *bins->top[cls];
}

static void flush_half(struct tc_cache *cache, size_t cls)
{
    struct tc_pool *pool = &cache->states[cls].pool;
    size_t count = (pool->keep + 1) / 2;
    flush_oldest(cache, cls, count, cache->arena);
    tc_pool_note_spill(pool, count);
}

/*
 * A thread's first block of a class is often one that its creator made for it,
 * beside those for other threads. Reusing that would share a cache line.
 */
static bool is_foreign(const struct tc_cache *cache, const void *block)
{
    return tc_load(&tc_slab_of(block)->arena) != cache->arena->index;
}

void tc_cache_push(struct tc_cache *cache, size_t cls, void *block)
{
    if (cache && cache->bins.top[cls] == cache->bins.end[cls]) {
        struct tc_bin_state *state = &cache->states[cls];
        bool first = !state->used;
        tc_cache_spend(cache, TC_SLOW_CALL_WEIGHT);
        state->used = true;
        if (first && is_foreign(cache, block))
            cache = NULL;
        else if (!grow_bin(cache, cls, 0))
            flush_half(cache, cls);
    }
    if (!cache || cache->bins.top[cls] == cache->bins.end[cls]) {
        tc_arena_flush(NULL, cls, &block, 1);
        return;
    }
    tc_bin_push(&cache->bins, cls, cache->bins.top[cls], block);
}

static void shrink_all(struct tc_cache *cache, size_t halves_kept)
{
    size_t held = tc_medium_shrink(&cache->medium, cache->medium.pool.keep * halves_kept / 2);
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        held += shrink_bin(cache, cls, cache->states[cls].pool.keep * halves_kept / 2);
    tc_budget_hold(cache, held);
}

void tc_cache_halve(struct tc_cache *cache)
{
    shrink_all(cache, 1);
}

void tc_cache_flush(struct tc_cache *cache)
{
    shrink_all(cache, 0);
}

/*
 * The fast paths keep no low-water mark, so a bin that has not run empty counts as not having
 * needed what it began with. If it did, one refill puts that right.
 */
void tc_cache_end_period(struct tc_cache *cache)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t unused = tc_pool_end_period(&cache->states[cls].pool, count_of(cache, cls));
        flush_oldest(cache, cls, unused, NULL);
    }
    tc_medium_end_period(&cache->medium);
    shrink_all(cache, cache->refused ? 1 : 2);
    cache->refused = false;
}
