/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ticks, reviews and rounds. */
#include "heap/upkeep.h"

#include "arena/entries.h"
#include "arena/idle.h"
#include "cache/budget.h"
#include "cache/gate.h"
#include "cache/threads.h"
#include "span/collapse.h"
#include "span/purge.h"
#include "sys/clock.h"

/* Whoever sets `busy` may write the rest. */
static struct {
    bool busy;
    bool unfinished;
    uint64_t round_start_ms, period_start_ms;
    size_t caches_left;
} sweep TC_LINE_ALIGNED;

uint64_t tc_upkeep_round_ms(void)
{
    return tc_idle_policy().period_ms / TC_ROUNDS_PER_PERIOD;
}

static TC_COLD void enlarge_slab_map(void)
{
    struct tc_slab_map map = tc_entries_larger_map();
    if (!map.entries)
        return;
    tc_side_lock_step(TC_LOCK_ALL);
    tc_arenas_lock_step(TC_LOCK_ALL);
    tc_entries_move_to(map);
    tc_arenas_lock_step(TC_UNLOCK_ALL);
    tc_side_lock_step(TC_UNLOCK_ALL);
}

void tc_upkeep_review_now(size_t own_bytes)
{
    tc_assert(tc_gate_depth > 0 && tc_ranks_held == 0);
    if (!tc_exchange(&tc_review_is_due, false))
        return;
    size_t growth = tc_load(&tc_resident.growth) ? tc_exchange(&tc_resident.growth, 0) : 0;
    /* A free adds its bytes to the idle ones, and lowers the allowance by a share of them too. */
    struct tc_slice slice = tc_slice_begin(2 * own_bytes);
    tc_idle_review(&slice);
    /* A thread that has just freed much may be about to go quiet, with few calls to tick on. */
    if (!growth && tc_thread_cache())
        tc_cache_set_countdown(tc_thread_cache(),
                               tc_load(&tc_review_is_due) ? 0 : TC_TICK_LEAST_CALLS);
    if (growth && tc_entries_need_room(tc_bytes_in_use()))
        enlarge_slab_map();
}

static void begin_round(uint64_t now)
{
    tc_store(&sweep.round_start_ms, now);
    sweep.caches_left = tc_threads_to_visit();
    if (!sweep.period_start_ms)
        sweep.period_start_ms = now;
    tc_arenas_drain_depots(true);
    tc_collapse_begin_round();
    if (now >= sweep.period_start_ms + tc_idle_policy().period_ms) {
        sweep.period_start_ms = now;
        tc_idle_end_period();
    }
}

/* Returns whether work is left. Threads that wait for the budget cannot wait for a whole round. */
static bool sweep_if_due(uint64_t now, struct tc_slice slice)
{
    uint64_t round_ms = tc_budget_is_short(tc_thread_cache()) ? TC_QUIET_MS : tc_upkeep_round_ms();
    if ((now < tc_load(&sweep.round_start_ms) + round_ms && !tc_load(&sweep.unfinished)) ||
        tc_load(&sweep.busy) || tc_exchange(&sweep.busy, true))
        return false;
    if (now >= sweep.round_start_ms + round_ms)
        begin_round(now);
    for (; sweep.caches_left && !tc_slice_is_over(&slice); sweep.caches_left--)
        tc_threads_visit(1, round_ms);
    bool finished = !sweep.caches_left && tc_idle_sweep(&slice) && tc_collapse_due(&slice);
    tc_store(&sweep.unfinished, !finished);
    tc_store_release(&sweep.busy, false);
    return !finished;
}

void tc_upkeep_finish(void)
{
    /* In slices all the same, so that a fork need not wait for the whole. */
    for (bool more = true; more && tc_gate_try(); tc_gate_leave()) {
        more = sweep_if_due(tc_clock_ms(), tc_slice_begin(0));
        tc_upkeep_review(0);
        more |= tc_load(&tc_review_is_due);
    }
}

static bool tick_has_work(const struct tc_cache *cache, uint64_t now)
{
    return now != cache->tick_ms || !cache->period_start_ms || tc_load(&sweep.unfinished);
}

bool tc_upkeep_skip_tick(struct tc_cache *cache)
{
    if (tick_has_work(cache, tc_clock_ms()) || tc_load(&tc_review_is_due))
        return false;
    tc_cache_set_countdown(cache, tc_calls_until_tick(cache->tick_calls, 0));
    return true;
}

void tc_upkeep_tick(struct tc_cache *cache)
{
    tc_assert(tc_gate_depth > 0 && tc_ranks_held == 0);
    uint64_t now = tc_clock_ms();
    long calls = tc_calls_until_tick(cache->tick_calls, now - cache->tick_ms);
    if (tick_has_work(cache, now)) {
        tc_store(&cache->tick_ms, now);
        tc_arena_note_active(cache->arena, now);
        if (!cache->period_start_ms)
            cache->period_start_ms = now;
        if (now >= cache->period_start_ms + tc_upkeep_round_ms()) {
            cache->period_start_ms = now;
            tc_cache_end_period(cache);
        }
        if (!tc_budget_update_share(cache))
            tc_cache_halve(cache);
        if (sweep_if_due(now, tc_slice_begin(0)))
            calls = 0;
    }
    tc_cache_set_countdown(cache, calls);
}
