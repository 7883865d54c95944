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
    size_t soft_limit = tc_load(&tc_options.soft_limit);
    return soft_limit ? tc_min(budget, tc_room_under(soft_limit, tc_bytes_out())) : budget;
}

void tc_budget_hold(struct tc_cache *cache, size_t bytes)
{
    size_t change = tc_cache_charge(bytes) - tc_cache_charge(cache->held);
    cache->held = bytes;
    if (!change)
        return;
    tc_sharing_count(TC_GLOBAL_WRITES);
    tc_atomic_add(&all.held, change);
}

static bool is_within_share(const struct tc_cache *cache, size_t more_in_bins, size_t more_medium)
{
    size_t medium = cache->span_pool.keep;
    return tc_cache_is_within(cache->share, cache->held - medium + more_in_bins,
                              medium + more_medium);
}

bool tc_budget_take(struct tc_cache *cache, size_t for_bins, size_t for_medium)
{
    size_t bytes = cache->held + for_bins + for_medium;
    size_t change = tc_cache_charge(bytes) - tc_cache_charge(cache->held);
    if (!is_within_share(cache, for_bins, for_medium) ||
        (change && tc_load(&all.held) + change > whole_budget())) {
        cache->refused = true;
        return false;
    }
    tc_budget_hold(cache, bytes);
    return true;
}

bool tc_budget_update_share(struct tc_cache *cache)
{
    size_t others = tc_excess(tc_load(&all.held), tc_cache_charge(cache->held));
    cache->share = tc_cache_share(whole_budget(), tc_bytes_in_use(), tc_load(&all.awake), others);
    return is_within_share(cache, 0, 0);
}

bool tc_budget_is_short(const struct tc_cache *cache)
{
    size_t budget = whole_budget();
    return tc_load(&all.held) > budget - budget / TC_BUDGET_PARTS ||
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
