/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How bins grow and shrink, within the budget. */
#include "cache/budget.h"
#include "cache/threads.h"
#include "unit/suite.h"

HEAP_SUITE(bins);
HEAP_SUITE(budget);

static size_t capacity(const struct tc_cache *cache, size_t cls)
{
    return (size_t)(cache->bins.end[cls] - cache->bins.base[cls]);
}

static void cycle(struct tc_cache *cache, size_t cls, size_t count)
{
    void *blocks[2 * TC_BIN_MOST_BLOCKS];

    for (size_t i = 0; i < count; i++)
        assert_true(blocks[i] = tc_cache_pop(cache, cls));
    for (size_t i = 0; i < count; i++)
        tc_cache_push(cache, cls, blocks[i]);
}

Test(bins, start_small_grow_with_use_and_shrink_without)
{
    struct tc_cache *cache = tc_start();

    cycle(cache, 0, 1);
    assert_ordered(capacity(cache, 0), <, TC_BIN_MOST_BLOCKS / 4);
    for (int round = 0; round < 10; round++)
        cycle(cache, 0, TC_BIN_MOST_BLOCKS / 2);
    size_t grown = capacity(cache, 0);
    assert_true(grown >= TC_BIN_MOST_BLOCKS / 2 && grown <= TC_BIN_MOST_BLOCKS);
    tc_cache_decay(cache, 1);
    assert_equal(capacity(cache, 0), grown);
    for (int period = 0; period < 30; period++)
        tc_cache_decay(cache, 1);
    assert_true(cache->held == 0 && tc_spaces->used == 0);
}

Test(bins, all_can_reach_their_limits_again_and_again)
{
    struct tc_cache *cache = tc_start();

    tc_options.cache_budget = 1024 * MIB;
    for (int round = 0; round < 3; round++) {
        for (size_t cls = 0; cls < TC_CLASSES; cls++) {
            size_t most = tc_bin_most(tc_classes[cls].size);
            cycle(cache, cls, 2 * most);
            assert_ordered(capacity(cache, cls), <=, most);
        }
        assert_ordered(cache->slots_used, <=, tc_cache_slots());
        check_heap();
        tc_cache_flush(cache);
        assert_true(cache->held == 0 && cache->granted == 0 && tc_spaces->used == 0);
    }
}

Test(bins, medium_blocks_are_kept_once_they_are_reused)
{
    struct tc_cache *cache = tc_start();

    for (int round = 0; round < 10; round++)
        ALLOC(free)(ALLOC(malloc)(2 * TC_SMALL_MAX));
    assert_true(cache->medium.bytes > 0 && cache->medium.bytes <= cache->medium.capacity);
    for (int period = 0; period < 30; period++)
        tc_cache_decay(cache, 1);
    assert_true(cache->held == 0 && tc_spaces->used == 0);
}

Test(budget, of_zero_caches_nothing_and_still_serves)
{
    struct tc_cache *cache = tc_start();

    tc_options.cache_budget = 0;
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        cycle(cache, cls, 100);
    assert_true(cache->held == 0 && tc_spaces->used == 0);
}

enum { SLEEPERS = 100 };

/* Caches with no thread behind them, each of which has asked until it was refused. */
static size_t fill_sleepers(struct tc_cache **sleepers)
{
    size_t held = 0;

    for (size_t i = 0; i < SLEEPERS; i++) {
        sleepers[i] = tc_metadata_alloc(sizeof(struct tc_cache));
        tc_budget_count_threads(1);
        while (tc_budget_take(sleepers[i], KIB))
            held += KIB;
    }
    return held;
}

Test(budget, bounds_the_grants_and_gets_them_all_back)
{
    struct tc_cache *sleepers[SLEEPERS];
    size_t granted = 0;
    size_t held = fill_sleepers(sleepers);
    size_t first_share = sleepers[0]->granted;

    assert_true(first_share > 0 && first_share <= tc_options.cache_budget / 2);
    assert_ordered(held, <=, tc_options.cache_budget + SLEEPERS * 32 * KIB);
    for (size_t i = 0; i < SLEEPERS; i++) {
        granted += sleepers[i]->granted;
        tc_budget_give(sleepers[i], sleepers[i]->held);
    }
    assert_ordered(granted, <=, tc_options.cache_budget);
    fill_sleepers(sleepers);
    assert_equal(sleepers[0]->granted, first_share);
}

Test(budget, sleepers_do_not_starve_a_busy_thread)
{
    struct tc_cache *sleepers[SLEEPERS];
    struct tc_cache *cache = tc_start();
    size_t cls = tc_class_of(KIB);

    fill_sleepers(sleepers);
    for (int round = 0; round < 20000; round++)
        cycle(cache, cls, 64);
    assert_ordered(capacity(cache, cls), >=, 64);
}
