/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filling, flushing and sizing the bins. */
#include "cache/budget.h"
#include "cache/spans.h"

#include <string.h>

/* Gives back the oldest in a bin. See tc_arena_flush for `home` and the result. */
static bool flush_oldest(struct tc_bin *bin, size_t cls, size_t count, const struct tc_arena *home)
{
    if (!count)
        return false;
    tc_assert(count <= tc_bin_count(bin));
    size_t kept = tc_bin_count(bin) - count;
    bool traded = tc_arena_flush(home, cls, bin->base, count);
    memmove(bin->base, bin->base + count, kept * sizeof *bin->base);
    tc_bin_set_top(bin, bin->base + kept);
    return traded;
}

/* Lowers a bin's capacity. The caller settles with the budget. */
static void shrink_bin(struct tc_cache *cache, size_t cls, size_t capacity)
{
    struct tc_bin *bin = &cache->bins.of[cls];
    flush_oldest(bin, cls, tc_excess(tc_bin_count(bin), capacity), NULL);
    cache->states[cls].pool.keep = capacity;
    if (bin->base)
        bin->end = bin->base + capacity;
}

static void give_larger_array(struct tc_cache *cache, size_t cls, size_t room)
{
    struct tc_bin *bin = &cache->bins.of[cls];
    size_t count = tc_bin_count(bin);
    cache->slots[cache->slots_used++] = NULL;
    void **array = cache->slots + cache->slots_used;
    cache->states[cls].room = (uint16_t)room;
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
    size_t size = tc_bin_size(cache, cls);
    size_t capacity = cls < TC_CLASSES ? tc_bin_grown(state->pool.keep, size, missed)
                                       : tc_min(state->pool.keep + missed,
                                                tc_most_in_span_bin(size, cache->share));
    if (capacity <= state->pool.keep ||
        !tc_budget_take(cache, (capacity - state->pool.keep) * size, cls >= TC_CLASSES))
        return false;
    if (capacity > state->room)
        give_larger_array(cache, cls, tc_bin_room(capacity, size));
    tc_assert(capacity <= state->room && !bin->base[-1]);
    state->pool.keep = capacity;
    bin->end = bin->base + capacity;
    return true;
}

size_t tc_cache_slots(void)
{
    size_t slots = 1 + TC_BIN_FIRST_ROOM; /* for TC_REPEATED_BIN */
    for (size_t cls = 0; cls < TC_ALL_CLASSES; cls++) {
        size_t size = tc_class_size(cls);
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

/* Returns the blocks to ask for. */
static size_t grow_empty_bin(struct tc_cache *cache, size_t cls)
{
    struct tc_bin_state *state = &cache->states[cls];
    struct tc_pool *pool = &state->pool;
    tc_cache_spend(cache, 1);
    state->used = state->asked_for = true;
    tc_pool_note_level(pool, 0);
    size_t missed = tc_pool_note_miss(pool, tc_max((pool->keep + 1) / 2, 1));
    if (cls != TC_REPEATED_BIN && tc_load(&tc_depot_of(cache->arena, cls)->count))
        missed = tc_max(missed, tc_excess(TC_LEAST_TRADING_BIN, pool->keep));
    grow_bin(cache, cls, missed);
    return (pool->keep + 1) / 2;
}

void *tc_cache_pop(struct tc_cache *cache, size_t cls)
{
    if (!cache)
        return take_one(tc_arenas, cls);
    struct tc_bin *bin = &cache->bins.of[cls];
    size_t count = tc_bin_count(bin);
    if (!count) {
        size_t wanted = grow_empty_bin(cache, cls);
        if (cls == TC_REPEATED_BIN)
            return NULL;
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

/*
 * A thread's first block of a class is often one that its creator made for it,
 * beside those for other threads. Reusing that would share a cache line.
 */
static bool is_foreign(const struct tc_cache *cache, const void *block)
{
    return tc_shelf_arena(tc_shelf_of(tc_slab_of(block))) != cache->arena;
}

/* Returns false if the bin has no capacity, and the block itself has gone back. */
static bool make_room(struct tc_cache *cache, size_t cls, void *block)
{
    struct tc_bin_state *state = &cache->states[cls];
    bool first = !state->used;
    tc_cache_spend(cache, 1);
    state->used = true;
    if (first && cls < TC_CLASSES && is_foreign(cache, block)) {
        tc_arena_flush(NULL, cls, &block, 1);
        return false;
    }
    if (grow_bin(cache, cls, 0))
        return true;
    /* Spans pack better in a space, so only a thread that does not ask for them uses a depot. */
    const struct tc_arena *home = cls < TC_CLASSES || !state->asked_for ? cache->arena : NULL;
    size_t half = (state->pool.keep + 1) / 2;
    bool traded = half ? flush_oldest(&cache->bins.of[cls], cls, half, home)
                       : tc_arena_flush(home, cls, &block, 1);
    tc_pool_note_spill(&state->pool, tc_max(half, 1));
    if (traded && state->pool.keep < TC_LEAST_TRADING_BIN)
        grow_bin(cache, cls, TC_LEAST_TRADING_BIN - state->pool.keep);
    return half != 0;
}

void tc_cache_push(struct tc_cache *cache, size_t cls, void *block)
{
    if (!cache)
        tc_arena_flush(NULL, cls, &block, 1);
    else if (cache->bins.of[cls].top != cache->bins.of[cls].end || make_room(cache, cls, block))
        tc_bin_push(&cache->bins.of[cls], cache->bins.of[cls].top, block);
}

/* A size beyond the classes gets their one bin by coming twice in a row. Returns if it has it. */
static bool assign_repeated_bin(struct tc_cache *cache, size_t size)
{
    size_t repeated = size == cache->last_large && size <= TC_SPAN_BIN_MOST_BYTES ? size : 0;
    cache->last_large = size;
    if (repeated != cache->bins.repeated && size != cache->bins.repeated) {
        shrink_bin(cache, TC_REPEATED_BIN, 0);
        tc_store(&cache->bins.repeated, repeated);
        tc_budget_settle(cache);
    }
    return cache->bins.repeated;
}

struct tc_span *tc_cache_pop_span(struct tc_cache *cache, size_t size)
{
    if (size > TC_CACHED_MAX)
        return assign_repeated_bin(cache, tc_round_up(size, TC_PAGE))
                   ? tc_cache_pop(cache, TC_REPEATED_BIN)
                   : NULL;
    const struct tc_bin *bin = tc_span_bin_for_request(&cache->bins, size);
    return tc_cache_pop(cache,
                        bin->head ? (size_t)(bin - cache->bins.of) : tc_medium_class_of(size));
}

void tc_cache_push_span(struct tc_cache *cache, struct tc_span *span)
{
    size_t cls = tc_span_bin_for_size(tc_span_usable(span));
    tc_span_set_state(span, TC_SPAN_CACHED);
    tc_cache_push(cache && tc_span_bin_takes(&cache->bins, cls, span) ? cache : NULL, cls, span);
}

static void shrink_all(struct tc_cache *cache, size_t halves_kept)
{
    for (size_t cls = 0; cls < TC_BINS; cls++)
        shrink_bin(cache, cls, cache->states[cls].pool.keep * halves_kept / 2);
    tc_budget_settle(cache);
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
    for (size_t cls = 0; cls < TC_BINS; cls++) {
        struct tc_bin *bin = &cache->bins.of[cls];
        cache->states[cls].asked_for = false;
        flush_oldest(bin, cls, tc_pool_end_period(&cache->states[cls].pool, tc_bin_count(bin)),
                     NULL);
    }
    shrink_all(cache, cache->refused ? 1 : 2);
    cache->refused = false;
}
