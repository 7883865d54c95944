/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filling, flushing and sizing the bins. */
#include "cache/budget.h"
#include "cache/spans.h"
#include "span/supply.h"

#include <string.h>

bool tc_cache_flush_oldest(struct tc_cache *cache, size_t index, size_t count,
                           const struct tc_arena *home)
{
    struct tc_bin *bin = &cache->bins.of[index];
    bool traded = false;
    if (!count)
        return false;
    tc_assert(count <= tc_bin_count(bin));
    size_t kept = tc_bin_count(bin) - count;
    if (index < TC_CLASSES) {
        traded = tc_arena_flush(home, index, bin->base, count);
    } else {
        for (size_t i = 0; i < count; i++) {
            tc_lower(&cache->bins.span_bytes, tc_span_usable(bin->base[i]));
            tc_span_free(bin->base[i]);
        }
    }
    memmove(bin->base, bin->base + count, kept * sizeof *bin->base);
    tc_bin_set_top(bin, bin->base + kept);
    return traded;
}

/* Lowers a bin's capacity, and returns the bytes that it still has. */
static size_t shrink_bin(struct tc_cache *cache, size_t cls, size_t capacity)
{
    struct tc_bin *bin = &cache->bins.of[cls];
    tc_cache_flush_oldest(cache, cls, tc_excess(tc_bin_count(bin), capacity), NULL);
    cache->states[cls].pool.keep = capacity;
    if (bin->base)
        bin->end = bin->base + capacity;
    return capacity * tc_classes[cls].size;
}

void tc_cache_enlarge_bin(struct tc_cache *cache, size_t index, size_t room)
{
    struct tc_bin *bin = &cache->bins.of[index];
    size_t count = tc_bin_count(bin);
    cache->slots[cache->slots_used++] = NULL;
    void **array = cache->slots + cache->slots_used;
    cache->states[index].room = (uint16_t)room;
    cache->slots_used += room;
    tc_assert(cache->slots_used <= tc_cache_slots());
    if (count)
        memcpy(array, bin->base, count * sizeof *array);
    tc_store(&bin->base, array);
    tc_store(&bin->top, array + count);
}

static bool grow_bin(struct tc_cache *cache, size_t cls, size_t missed)
{
    struct tc_bin *bin = &cache->bins.of[cls];
    struct tc_bin_state *state = &cache->states[cls];
    size_t size = tc_classes[cls].size;
    size_t capacity = tc_bin_grown(state->pool.keep, size, missed);
    if (capacity == state->pool.keep ||
        !tc_budget_take(cache, (capacity - state->pool.keep) * size, 0))
        return false;
    if (capacity > state->room)
        tc_cache_enlarge_bin(cache, cls, tc_bin_room(capacity, size));
    tc_assert(capacity <= state->room && !bin->base[-1]);
    state->pool.keep = capacity;
    bin->end = bin->base + capacity;
    return true;
}

size_t tc_cache_slots(void)
{
    size_t slots = (size_t)(TC_BINS - TC_CLASSES) * (1 + TC_SPAN_BIN_ROOM);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_classes[cls].size;
        for (size_t room = 0; room < tc_most_cached(size); slots += 1 + room)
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
    struct tc_bin *bin = &cache->bins.of[cls];
    size_t count = tc_bin_count(bin);
    if (!count) {
        struct tc_pool *pool = &cache->states[cls].pool;
        tc_cache_spend(cache, 1);
        cache->states[cls].used = true;
        tc_pool_note_level(pool, 0);
        size_t missed = tc_pool_note_miss(pool, (pool->keep + 1) / 2);
        if (tc_load(&cache->arena->depots[cls].count))
            missed = tc_max(missed, tc_excess(TC_LEAST_TRADING_BIN, pool->keep));
        grow_bin(cache, cls, missed);
        size_t wanted = (pool->keep + 1) / 2;
        if (!wanted)
            return take_one(tc_cache_arena_for(cache, cls), cls);
        void **base = bin->base;
        count = tc_arena_refill(tc_cache_arena_for(cache, cls), cls, base + wanted, wanted);
        if (!count)
            return NULL;
        if (count < wanted)
            memmove(base, base + wanted - count, count * sizeof *base);
    }
    tc_bin_set_top(bin, bin->base + count - 1);
    return *bin->top;
}

static void flush_half(struct tc_cache *cache, size_t cls)
{
    struct tc_pool *pool = &cache->states[cls].pool;
    size_t count = (pool->keep + 1) / 2;
    bool traded = tc_cache_flush_oldest(cache, cls, count, cache->arena);
    tc_pool_note_spill(pool, count);
    if (traded && pool->keep < TC_LEAST_TRADING_BIN)
        grow_bin(cache, cls, TC_LEAST_TRADING_BIN - pool->keep);
}

/*
 * A thread's first block of a class is often one that its creator made for it,
 * beside those for other threads. Reusing that would share a cache line.
 */
static bool is_foreign(const struct tc_cache *cache, const void *block)
{
    return tc_shelf_arena(tc_shelf_of(tc_slab_of(block))) != cache->arena;
}

void tc_cache_push(struct tc_cache *cache, size_t cls, void *block)
{
    if (cache && cache->bins.of[cls].top == cache->bins.of[cls].end) {
        struct tc_bin_state *state = &cache->states[cls];
        bool first = !state->used;
        tc_cache_spend(cache, 1);
        state->used = true;
        if (first && is_foreign(cache, block))
            cache = NULL;
        else if (!grow_bin(cache, cls, 0))
            flush_half(cache, cls);
    }
    if (!cache || cache->bins.of[cls].top == cache->bins.of[cls].end) {
        tc_arena_flush(NULL, cls, &block, 1);
        return;
    }
    tc_bin_push(&cache->bins.of[cls], cache->bins.of[cls].top, block);
}

static void shrink_all(struct tc_cache *cache, size_t halves_kept)
{
    size_t held = tc_cache_shrink_spans(cache, cache->span_pool.keep * halves_kept / 2);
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
    size_t span_bytes = cache->bins.span_bytes;
    for (size_t index = 0; index < TC_BINS; index++) {
        size_t count = tc_bin_count(&cache->bins.of[index]);
        cache->states[index].used &= index < TC_CLASSES;
        tc_cache_flush_oldest(cache, index, tc_pool_end_period(&cache->states[index].pool, count),
                              NULL);
    }
    cache->span_pool.low = span_bytes - cache->bins.span_bytes;
    tc_pool_end_period(&cache->span_pool, span_bytes);
    shrink_all(cache, cache->refused ? 1 : 2);
    cache->refused = false;
}
