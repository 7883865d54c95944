/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ticks, sweeps and trimming. */
#include "heap/upkeep.h"

#include "cache/gate.h"
#include "cache/threads.h"
#include "span/purge.h"
#include "span/resident.h"
#include "sys/clock.h"

/* A cache adapts faster than the heap: what it gives up costs no page fault to get back. */
#define CACHE_PERIODS_PER_SWEEP 4
#define MOST_HALVINGS 16
/* A sweep of slabs is bounded. One that gives back this much goes on at the next tick. */
#define RICH_SWEEP (16 * TC_MIB)

static uint64_t last_sweep_ms TC_LINE_ALIGNED;
static bool slabs_remain;

static void sweep_slabs(void)
{
    tc_store(&slabs_remain, tc_arenas_purge_slabs(false) >= RICH_SWEEP);
}

static void sweep_if_due(uint64_t now)
{
    if (tc_load(&slabs_remain) && tc_exchange(&slabs_remain, false))
        sweep_slabs();
    tc_assert(tc_gate_depth > 0 && tc_ranks_held == 0);
    uint64_t last = tc_load(&last_sweep_ms);
    if (now < last + tc_purge_policy().period_ms || !tc_compare_swap(&last_sweep_ms, &last, now) ||
        last == 0)
        return;
    tc_threads_reap(SIZE_MAX);
    tc_arenas_drain_stores();
    sweep_slabs();
    tc_purge_decay();
}

void tc_upkeep_sweep(void)
{
    if (tc_gate_try()) {
        sweep_if_due(tc_clock_ms());
        tc_gate_leave();
    }
}

void tc_upkeep_after_reading(void)
{
    if (tc_gate_try()) {
        tc_for_each_space (space)
            tc_space_drain(space);
        tc_gate_leave();
    }
}

void tc_upkeep_tick(struct tc_cache *cache)
{
    uint64_t now = tc_clock_ms();
    tc_cache_set_countdown(cache, tc_calls_until_tick(cache->tick_calls, now - cache->tick_ms));
    if (now == cache->tick_ms)
        return;
    cache->tick_ms = now;
    tc_arena_note_active(cache->arena, now);
    if (!cache->period_start_ms)
        cache->period_start_ms = now;

    uint64_t periods =
        (now - cache->period_start_ms) * CACHE_PERIODS_PER_SWEEP / tc_purge_policy().period_ms;
    if (periods) {
        cache->period_start_ms = now;
        tc_cache_decay(cache, (unsigned)tc_min(periods, MOST_HALVINGS));
    }
    sweep_if_due(now);
}

void tc_heap_gather(struct tc_cache *cache)
{
    if (cache)
        tc_cache_flush(cache);
    tc_threads_reap(SIZE_MAX);
    tc_arenas_drain_stores();
}

size_t tc_heap_trim(struct tc_cache *cache, size_t keep)
{
    /* Gathering can set off a purge by itself. */
    size_t before = tc_resident_bytes();
    tc_heap_gather(cache);
    size_t returned = tc_excess(before, tc_resident_bytes());
    return returned + tc_arenas_purge_slabs(true) + tc_purge_all(keep);
}
