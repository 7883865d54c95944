/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filling, flushing and sizing the bins. */
#include "cache/budget.h"
#include "cache/medium.h"

#include <string.h>

/* A cache that cannot grow halves one of its parts at every so many refusals, to make room. */
#define REFUSALS_PER_VICTIM 64
/* A slow call counts as this many towards upkeep, so that a thread that only frees has some. */
#define SLOW_CALL_WEIGHT 4

static size_t count_of(const struct tc_cache *cache, size_t cls)
{
    const struct tc_bins *bins = &cache->bins;
    tc_assert(bins->base[cls] <= bins->top[cls] && bins->top[cls] <= bins->end[cls]);
    tc_assert(bins->head[cls] == (bins->top[cls] ? bins->top[cls][-1] : NULL));
    return (size_t)(cache->bins.top[cls] - cache->bins.base[cls]);
}

static size_t capacity_of(const struct tc_cache *cache, size_t cls)
{
    return (size_t)(cache->bins.end[cls] - cache->bins.base[cls]);
}

/* Returns the bytes of the slabs that this emptied. */
static size_t flush_oldest(struct tc_cache *cache, size_t cls, size_t count,
                           const struct tc_arena *home)
{
    if (!count)
        return 0;
    void **base = cache->bins.base[cls];
    tc_assert(count <= count_of(cache, cls));
    size_t kept = count_of(cache, cls) - count;
    size_t emptied = tc_arena_flush(home, cls, base, count);
    memmove(base, base + count, kept * sizeof *base);
    tc_bin_set_top(&cache->bins, cls, base + kept);
    return emptied;
}

static void shrink_bin(struct tc_cache *cache, size_t cls, size_t capacity)
{
    size_t old = capacity_of(cache, cls);
    if (capacity == old)
        return;
    flush_oldest(cache, cls, tc_excess(count_of(cache, cls), capacity), NULL);
    cache->bins.end[cls] = cache->bins.base[cls] + capacity;
    tc_budget_give(cache, (old - capacity) * tc_classes[cls].size);
}

/* Takes turns, so that capacity drifts to the parts that keep asking for it. */
static void make_room(struct tc_cache *cache, size_t asking)
{
    for (size_t looks = 0; looks <= TC_CLASSES; looks++) {
        size_t part = cache->next_victim++ % (TC_CLASSES + 1);
        if (part == asking)
            continue;
        bool *busy = part == TC_CLASSES ? &cache->medium.busy : &cache->states[part].busy;
        size_t capacity = part == TC_CLASSES ? cache->medium.capacity : capacity_of(cache, part);
        if (!capacity)
            continue;
        if (*busy)
            *busy = false; /* a second chance */
        else if (part == TC_CLASSES)
            tc_medium_shrink(cache, capacity / 2);
        else
            shrink_bin(cache, part, capacity / 2);
        return;
    }
}

bool tc_cache_grow(struct tc_cache *cache, size_t part, size_t bytes)
{
    if (tc_budget_take(cache, bytes))
        return true;
    if (cache->refusals % REFUSALS_PER_VICTIM == 0)
        make_room(cache, part);
    return false;
}

static size_t extend_streak(struct tc_cache *cache, size_t cls)
{
    struct tc_bin_state *state = &cache->states[cls];
    uint32_t now = (uint32_t)tc_cache_calls(cache);
    bool heavy = tc_bin_is_in_heavy_use(capacity_of(cache, cls), now - state->last_call);
    state->last_call = now;
    state->streak = heavy ? (uint16_t)(state->streak + 1) : 0;
    return state->streak;
}

static bool grow_bin(struct tc_cache *cache, size_t cls)
{
    struct tc_bins *bins = &cache->bins;
    size_t size = tc_classes[cls].size;
    size_t old = capacity_of(cache, cls);
    if (old == TC_BIN_MOST_BLOCKS || (old + 1) * size > TC_BIN_MOST_BYTES ||
        !(tc_bin_deserves_more(old, size, extend_streak(cache, cls)) || tc_budget_plentiful()))
        return false;
    size_t capacity = tc_bin_grown(old, size);
    if (!tc_cache_grow(cache, cls, (capacity - old) * size))
        return false;

    if (capacity > cache->states[cls].room) {
        size_t count = count_of(cache, cls);
        cache->slots[cache->slots_used++] = NULL;
        void **array = cache->slots + cache->slots_used;
        cache->states[cls].room = (uint16_t)tc_bin_room(capacity, size);
        cache->slots_used += cache->states[cls].room;
        tc_assert(cache->slots_used <= tc_cache_slots());
        if (count)
            memcpy(array, bins->base[cls], count * sizeof *array);
        tc_store(&bins->base[cls], array);
        tc_store(&bins->top[cls], array + count);
    }
    tc_assert(capacity <= cache->states[cls].room && !bins->base[cls][-1]);
    bins->end[cls] = bins->base[cls] + capacity;
    cache->states[cls].streak /= 2;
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
        tc_cache_spend(cache, SLOW_CALL_WEIGHT);
        cache->states[cls].busy = true;
        cache->states[cls].draining = false;
        grow_bin(cache, cls);
        size_t wanted = (capacity_of(cache, cls) + 1) / 2;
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
    const struct tc_class *shape = &tc_classes[cls];
    size_t capacity = capacity_of(cache, cls);
    size_t count = (capacity + 1) / 2;
    size_t emptied = flush_oldest(cache, cls, count, cache->arena);
    if (!emptied) {
        cache->states[cls].draining = false;
        return;
    }
    /* A thread that has just freed much may be about to go quiet, with few calls to tick on. */
    if (cache->bins.countdown > TC_TICK_LEAST_CALLS)
        tc_cache_set_countdown(cache, TC_TICK_LEAST_CALLS);
    if (tc_bin_pins_slabs(count * shape->size, emptied, shape->slab_size)) {
        cache->states[cls].draining = true;
        flush_oldest(cache, cls, count_of(cache, cls), NULL);
        shrink_bin(cache, cls, (capacity + 7) / 8);
    }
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
        bool first = !state->room && !state->busy;
        tc_cache_spend(cache, SLOW_CALL_WEIGHT);
        state->busy = true;
        if (first && is_foreign(cache, block))
            cache = NULL;
        else if (state->draining || !grow_bin(cache, cls))
            flush_half(cache, cls);
    }
    if (!cache || cache->bins.top[cls] == cache->bins.end[cls]) {
        tc_arena_flush(NULL, cls, &block, 1);
        return;
    }
    tc_bin_push(&cache->bins, cls, cache->bins.top[cls], block);
}

void tc_cache_decay(struct tc_cache *cache, unsigned halvings)
{
    cache->refusals >>= halvings;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        struct tc_bin_state *state = &cache->states[cls];
        if (!state->busy) {
            /* Whatever it holds may be old, and keep a slab in use. One refill replaces it. */
            flush_oldest(cache, cls, count_of(cache, cls), NULL);
            shrink_bin(cache, cls, capacity_of(cache, cls) >> halvings);
        }
        state->busy = false;
        state->draining = false;
    }
    if (!cache->medium.busy)
        tc_medium_shrink(cache, cache->medium.capacity >> (2 * halvings));
    cache->medium.busy = false;
}

void tc_cache_flush(struct tc_cache *cache)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        shrink_bin(cache, cls, 0);
    tc_medium_shrink(cache, 0);
    tc_assert(cache->held == 0 && cache->medium.bytes == 0);
}
