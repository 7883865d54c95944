/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sharing the cache budget. */
#include "cache/budget.h"

#include "arena/idle.h"
#include "span/purge.h"
#include "sys/options.h"

static struct {
    size_t held; /* the sum of tc_cache_charge for every cache */
    size_t awake;
} all TC_LINE_ALIGNED;

/* The first calls can come before the options have been read. */
static size_t whole_budget(void)
{
    size_t budget = tc_load(&tc_options.cache_budget);
    if (budget == TC_UNSET)
        return TC_MIB;
    size_t soft = tc_load(&tc_options.soft_limit);
    size_t hard = tc_load(&tc_options.limit);
    size_t limit = soft && hard ? tc_min(soft, hard) : soft + hard;
    return limit ? tc_min(budget, tc_room_under(limit, tc_bytes_out())) : budget;
}

/* The last part is for small blocks alone, or their threads could be left with no cache. */
static size_t budget_for_spans(void)
{
    size_t budget = whole_budget();
    return budget - budget / TC_BUDGET_PARTS;
}

static void hold(struct tc_cache *cache, size_t bytes)
{
    size_t change = tc_cache_charge(bytes) - tc_cache_charge(cache->held);
    cache->held = bytes;
    if (!change)
        return;
    tc_sharing_count(TC_GLOBAL_WRITES);
    tc_atomic_add(&all.held, change);
}

void tc_budget_settle(struct tc_cache *cache)
{
    size_t held = 0;
    cache->held_for_spans = 0;
    for (size_t cls = 0; cls < TC_BINS; cls++) {
        size_t bytes = cache->states[cls].pool.keep * tc_bin_size(cache, cls);
        held += bytes;
        cache->held_for_spans += cls < TC_CLASSES ? 0 : bytes;
    }
    hold(cache, held);
}

bool tc_budget_take(struct tc_cache *cache, size_t bytes, bool for_spans)
{
    size_t held = cache->held + bytes;
    size_t held_for_spans = cache->held_for_spans + (for_spans ? bytes : 0);
    size_t change = tc_cache_charge(held) - tc_cache_charge(cache->held);
    if (!tc_cache_is_within(cache->share, held, held_for_spans) ||
        (change &&
         tc_load(&all.held) + change > (for_spans ? budget_for_spans() : whole_budget()))) {
        cache->refused = true;
        return false;
    }
    cache->held_for_spans = held_for_spans;
    hold(cache, held);
    return true;
}

bool tc_budget_update_share(struct tc_cache *cache)
{
    size_t others = tc_excess(tc_load(&all.held), tc_cache_charge(cache->held));
    cache->share = tc_cache_share(whole_budget(), tc_bytes_in_use(), tc_load(&all.awake), others);
    return tc_cache_is_within(cache->share, cache->held, cache->held_for_spans);
}

bool tc_budget_is_short(const struct tc_cache *cache)
{
    return tc_load(&all.held) + TC_MOST_CHARGE_STEP > budget_for_spans() ||
           (cache && cache->refused && cache->share < TC_BIN_MOST_BYTES);
}

void tc_budget_count_awake(int change)
{
    tc_atomic_add(&all.awake, (size_t)change);
}

void tc_budget_reset(const struct tc_cache *cache)
{
    tc_store(&all.held, cache ? tc_cache_charge(cache->held) : 0);
    tc_store(&all.awake, cache && cache->state != TC_CACHE_TAKEN);
}
