/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding each stride's candidate, and deciding which sampler gets it. */
#include "sample/sampler.h"

#include "sample/coverage.h"
#include "sample/pool.h"
#include "sample/profile.h"
#include "sys/clock.h"
#include "sys/options.h"
#include "sys/self.h"

/* A longer stride has fewer candidates, and sends more sizes the slow way every time. */
#define PROFILE_STRIDE 128

size_t tc_sampler_stride;

/* The profile sees every request from this size up. */
static size_t least_always_seen(void)
{
    return tc_min(tc_max(tc_profile_interval() / PROFILE_STRIDE, 1), TC_SMALL_MAX);
}

/* One block in this many gets a guard; zero for none. */
static size_t guard_rate(void)
{
    return tc_guard_pool_exists() ? tc_load(&tc_options.guard) : 0;
}

struct tc_sampler_plan tc_sampler_plan(void)
{
    struct tc_sampler_plan plan = {guard_rate(), TC_SMALL_MAX + 1};
    if (tc_profile_is_on()) {
        plan.fast_limit = least_always_seen();
        size_t stride = tc_profile_interval() / plan.fast_limit;
        plan.stride = plan.stride ? tc_min(plan.stride, stride) : stride;
    }
    return plan;
}

/* SplitMix64, scaled to lie below `bound`. */
static size_t draw(struct tc_sampling *state, size_t bound)
{
    uint64_t x = state->random += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return (size_t)((__uint128_t)(x ^ x >> 31) * bound >> 64);
}

/* Threads, forked children and runs must all differ, or a fleet would guard the same blocks. */
static void seed(struct tc_sampling *state)
{
    static uint64_t seeds;
    state->random = (uintptr_t)state ^ (uint64_t)tc_self_thread() << 42 ^ tc_clock_ms();
    state->random = draw(state, SIZE_MAX) + tc_atomic_add(&seeds, 1);
}

/* The allocations that come before the candidate of the next stride. */
static size_t next_gap(struct tc_sampling *state)
{
    size_t place = draw(state, state->stride);
    size_t gap = state->rest + place;
    state->rest = state->stride - 1 - place;
    return gap;
}

/*
 * Puts the next candidate this many calls away. Upkeep shares the countdown, so that is never
 * lengthened: the calls that it does not cover go in `reserve`.
 */
static void let_pass(struct tc_cache *cache, size_t calls)
{
    tc_cache_spend(cache, (long)tc_excess(tc_cache_calls_left(cache), calls));
    cache->sampling.reserve = (long)(calls - tc_cache_calls_left(cache));
}

static bool is_candidate(struct tc_cache *cache, size_t stride)
{
    struct tc_sampling *state = &cache->sampling;
    if (state->stride != stride) {
        *state = (struct tc_sampling){.stride = stride};
        if (!stride)
            return false;
        seed(state);
        let_pass(cache, next_gap(state));
    }
    if (!stride)
        return false;
    size_t calls = tc_cache_calls_left(cache) + (size_t)state->reserve;
    if (calls) {
        let_pass(cache, calls - 1);
        return false;
    }
    state->reserve = (long)next_gap(state);
    return true;
}

/* A thread with no cache makes every call the slow way, and keeps no state. */
static struct tc_sampling *state_of(struct tc_cache *cache, struct tc_sampling *passing)
{
    if (cache && cache->sampling.stride)
        return &cache->sampling;
    seed(passing);
    return passing;
}

enum tc_pick tc_sampler_pick(struct tc_cache *cache, size_t size)
{
    size_t stride = tc_load(&tc_sampler_stride);
    bool candidate = !cache || is_candidate(cache, stride);
    if (!stride || tc_self.inside)
        return TC_PICK_NONE;
    struct tc_sampling passing;
    struct tc_sampling *state = state_of(cache, &passing);
    size_t stands_for = cache ? stride : 1;
    size_t rate = guard_rate();
    bool guard = candidate && rate && draw(state, rate) < stands_for;
    if (tc_profile_is_on()) {
        size_t bytes = size >= least_always_seen() ? size
                       : candidate                 ? tc_max(size, 1) * stands_for
                                                   : 0;
        if (bytes && draw(state, tc_profile_interval()) < bytes) {
            if (guard)
                tc_coverage_miss(size, TC_ALIGNMENT, TC_MISS_PROFILED);
            return TC_PICK_PROFILE;
        }
    }
    return guard ? TC_PICK_GUARD : TC_PICK_NONE;
}

bool tc_sampler_wants_resized(struct tc_cache *cache, size_t size)
{
    struct tc_sampling passing;
    return tc_profile_is_on() && !tc_self.inside &&
           draw(state_of(cache, &passing), tc_profile_interval()) < size;
}

void tc_sampler_restart(struct tc_cache *cache)
{
    if (cache && tc_sampler_is_wanted(cache)) {
        cache->sampling.stride = 0;
        tc_cache_spend(cache, (long)tc_cache_calls_left(cache));
    }
}
