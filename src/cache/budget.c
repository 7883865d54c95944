/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sharing the cache budget. */
#include "cache/budget.h"

#include "sys/options.h"

/* Larger steps touch the shared counter less often, and leave more granted but unused. */
#define GRANT_STEP (32 * TC_KIB)

static struct {
    size_t taken;
    size_t threads;
} shared TC_LINE_ALIGNED;

static bool grant(struct tc_cache *cache, size_t budget, size_t more)
{
    size_t taken = tc_load(&shared.taken);
    do {
        if (!tc_budget_allows(budget, taken + more, cache->granted + more,
                              cache->refusals >= TC_BUSY_REFUSALS))
            return false;
        tc_sharing_count(TC_GLOBAL_WRITES);
    } while (!tc_compare_swap(&shared.taken, &taken, taken + more));
    cache->granted += more;
    return true;
}

/* The first calls can come before the options have been read. */
static size_t whole_budget(void)
{
    return tc_options.cache_budget == TC_UNSET ? TC_MIB : tc_options.cache_budget;
}

bool tc_budget_plentiful(void)
{
    return tc_budget_is_plentiful(whole_budget(), tc_load(&shared.taken), tc_load(&shared.threads));
}

bool tc_budget_take(struct tc_cache *cache, size_t bytes)
{
    size_t budget = whole_budget();
    size_t overdraft = tc_budget_overdraft(budget, tc_load(&shared.threads), cache->refusals);
    size_t missing = tc_excess(cache->held + bytes, cache->granted + overdraft);
    if (missing && !grant(cache, budget, tc_round_up(missing, GRANT_STEP))) {
        cache->refusals++;
        return false;
    }
    cache->held += bytes;
    return true;
}

void tc_budget_give(struct tc_cache *cache, size_t bytes)
{
    tc_assert(cache->held >= bytes);
    cache->held -= bytes;
    size_t surplus = tc_excess(cache->granted, tc_round_up(cache->held, GRANT_STEP));
    /* A small surplus stays, as the next bin to grow is about to ask for it. */
    if (surplus > cache->granted / 4) {
        tc_sharing_count(TC_GLOBAL_WRITES);
        tc_atomic_sub(&shared.taken, surplus);
        cache->granted -= surplus;
    }
}

void tc_budget_count_threads(int change)
{
    tc_atomic_add(&shared.threads, (size_t)change);
}

void tc_budget_reset(const struct tc_cache *cache)
{
    tc_store(&shared.taken, cache ? cache->granted : 0);
    tc_store(&shared.threads, cache != NULL);
}
