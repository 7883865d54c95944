/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's budget for thread caches. It is shared in steps, through one atomic counter. */
#ifndef TC_CACHE_BUDGET_H
#define TC_CACHE_BUDGET_H

#include "cache/cache.h"

/* Adds to what the cache holds, if the policy allows. */
bool tc_budget_take(struct tc_cache *cache, size_t bytes);
void tc_budget_give(struct tc_cache *cache, size_t bytes);

bool tc_budget_plentiful(void);
void tc_budget_count_threads(int change);

/* In a forked child, where only this cache, or none, is left. */
void tc_budget_reset(const struct tc_cache *cache);

#endif
