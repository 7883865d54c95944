/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Closing a cache, emptying it, and opening it again. */
#include "cache/takeback.h"

#include "cache/budget.h"
#include "cache/gate.h"
#include "sys/clock.h"
#include "sys/fence.h"

#include <string.h>

/* A thread that enters the gate reads the state afterwards, so one of the two sees the other. */
static void close_cache(struct tc_cache *cache)
{
    (void)tc_exchange(&cache->state, TC_CACHE_CLOSED);
    if (tc_load_ordered(&cache->inside)) {
        tc_store(&cache->state, TC_CACHE_OPEN);
        return;
    }
    tc_store_awaited(&cache->bins.limit, 0);
    for (size_t cls = 0; cls < TC_BINS; cls++) {
        tc_store_awaited(&cache->bins.of[cls].end, NULL);
        tc_store_awaited(&cache->bins.of[cls].head, NULL);
    }
    cache->closed_us = tc_clock_us();
}

/* Frees so many blocks of a bin, from the first that has not been taken yet. */
static void take_slots(struct tc_cache *cache, size_t cls, size_t count,
                       struct tc_freed_twice *found)
{
    struct tc_bin_state *state = &cache->states[cls];
    size_t first = state->taken;
    tc_store(&state->taken, (uint16_t)(first + count));
    /* From a copy, as a flush reorders its array, and a call under way may read a slot. */
    void *blocks[TC_FLUSH_BATCH];
    for (size_t done = 0, step; (step = tc_min(count - done, TC_COUNT_OF(blocks))); done += step) {
        memcpy(blocks, cache->bins.of[cls].base + first + done, step * sizeof *blocks);
        const void *block = tc_arena_flush_or_tell(cls, blocks, step);
        if (tc_unlikely(block))
            *found = (struct tc_freed_twice){block, tc_classes[cls].size};
    }
}

/* False if the bin has to be left for later. */
static bool take_bin(struct tc_cache *cache, size_t cls, struct tc_freed_twice *found)
{
    /* `head` first: a malloc that has got past it has lowered `top` already. */
    if (tc_load_ordered(&cache->bins.of[cls].head)) {
        /* A call that was under way has written it since, so the bin is closed once more. */
        tc_store_awaited(&cache->bins.of[cls].head, NULL);
        return false;
    }
    size_t count = tc_bin_peek(cache, cls);
    /* Once the gate has closed, the block that was freed last may be the side heap's. */
    if (tc_gate_is_closed())
        return false;
    take_slots(cache, cls, count, found);
    cache->states[cls].pool = (struct tc_pool){.spilled = cache->states[cls].taken};
    return true;
}

/* A cache stays closed, to be visited again, until all its parts have been taken. */
static void take_blocks(struct tc_cache *cache, struct tc_freed_twice *found)
{
    bool all_taken = true;
    for (size_t cls = 0; cls < TC_BINS; cls++)
        all_taken &= take_bin(cache, cls, found);
    if (!all_taken) {
        cache->closed_us = tc_clock_us();
        return;
    }
    tc_budget_settle(cache);
    tc_budget_count_awake(-1);
    tc_store(&cache->state, TC_CACHE_TAKEN);
}

void tc_takeback_lost(struct tc_cache *cache, struct tc_freed_twice *found)
{
    tc_assert(tc_gate_depth > 0);
    /* Its thread was moving the bins' contents about, to open it again. */
    if (cache->inside && cache->state != TC_CACHE_OPEN)
        return;
    for (size_t cls = 0; cls < TC_BINS; cls++)
        take_slots(cache, cls, tc_bin_peek(cache, cls), found);
}

void tc_takeback_advance(struct tc_cache *cache, uint64_t idle_ms, struct tc_freed_twice *found)
{
    tc_assert(tc_gate_depth > 0);
    if (cache->state == TC_CACHE_OPEN && tc_load(&cache->tick_ms) + idle_ms <= tc_clock_ms())
        close_cache(cache);
    else if (cache->state == TC_CACHE_CLOSED &&
             (tc_fence_all_threads() ||
              cache->closed_us + TC_STORES_SEEN_MS * 1000 <= tc_clock_us()))
        take_blocks(cache, found);
}

/* Closes the gap that was taken from a bin. */
static void reopen_bin(struct tc_bin *bin, struct tc_bin_state *state)
{
    if (!bin->base)
        return;
    tc_assert(bin->base + state->taken <= bin->top);
    size_t count = (size_t)(bin->top - bin->base) - state->taken;
    if (state->taken)
        memmove(bin->base, bin->base + state->taken, count * sizeof *bin->base);
    tc_store(&state->taken, 0);
    state->pool.keep = tc_max(state->pool.keep, count);
    bin->end = bin->base + state->pool.keep;
    tc_bin_set_top(bin, bin->base + count);
}

void tc_takeback_undo(struct tc_cache *cache)
{
    for (size_t cls = 0; cls < TC_BINS; cls++)
        reopen_bin(&cache->bins.of[cls], &cache->states[cls]);
    tc_budget_settle(cache);
    if (cache->state == TC_CACHE_TAKEN)
        tc_budget_count_awake(1);
    tc_store_release(&cache->state, TC_CACHE_OPEN);
}
