/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The cap on all caches: the process's budget, of which each thread that is awake may hold a
 * share.
 */
#ifndef TC_CACHE_BUDGET_H
#define TC_CACHE_BUDGET_H

#include "cache/cache.h"

/* Adds to what the cache holds, if the cap allows. */
bool tc_budget_take(struct tc_cache *cache, size_t bytes, bool for_spans);
/* Has it hold the present capacities of its bins, whatever the cap. */
void tc_budget_settle(struct tc_cache *cache);

/* Returns whether the cache is still within it. */
bool tc_budget_update_share(struct tc_cache *cache);
/*
 * Whether so little is left that a thread within its share could be refused. Or whether this cache,
 * which may be NULL, has been refused with a share that would not even fill one bin.
 */
bool tc_budget_is_short(const struct tc_cache *cache);

void tc_budget_count_awake(int change);

/* In a forked child, where only this cache, or none, is left. */
void tc_budget_reset(const struct tc_cache *cache);

#endif
