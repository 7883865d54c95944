/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How bins grow and shrink, within the budget. */
#include "cache/budget.h"
#include "cache/threads.h"
#include "heap/fast.h"
#include "unit/suite.h"

HEAP_SUITE(bins);
HEAP_SUITE(budget);

static size_t capacity(const struct tc_cache *cache, size_t cls)
{
    return (size_t)(cache->bins.of[cls].end - cache->bins.of[cls].base);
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
    tc_cache_end_period(cache);
    assert_ordered(capacity(cache, 0), >=, TC_BIN_MOST_BLOCKS / 2);
    for (int period = 0; period < 30; period++)
        tc_cache_end_period(cache);
    assert_true(capacity(cache, 0) < TC_EMPTY_ROOM_SHARE && tc_spaces->used == 0);
    assert_equal(cache->held, capacity(cache, 0) * tc_classes[0].size);
}

Test(bins, all_can_reach_their_limits_again_and_again)
{
    struct tc_cache *cache = tc_start();

    tc_options.cache_budget = 1024 * MIB;
    tc_budget_update_share(cache);
    for (int round = 0; round < 3; round++) {
        for (size_t cls = 0; cls < TC_CLASSES; cls++) {
            size_t most = tc_most_cached(tc_classes[cls].size);
            cycle(cache, cls, 2 * most);
            assert_ordered(capacity(cache, cls), <=, most);
        }
        assert_ordered(cache->slots_used, <=, tc_cache_slots());
        check_heap();
        tc_cache_flush(cache);
        assert_true(cache->held == 0 && tc_spaces->used == 0);
    }
}

Test(bins, medium_blocks_are_kept_once_they_are_reused)
{
    struct tc_cache *cache = tc_start();

    for (int round = 0; round < 10; round++)
        ALLOC(free)(ALLOC(malloc)(2 * TC_SMALL_MAX));
    assert_equal(tc_cache_bytes(cache, TC_CLASSES), 2 * TC_SMALL_MAX);
    assert_equal(cache->held_for_spans, 2 * TC_SMALL_MAX);
    for (int period = 0; period < 30; period++)
        tc_cache_end_period(cache);
    assert_true(cache->held == 0 && tc_spaces->used == 0);
}

Test(budget, of_zero_caches_nothing_and_still_serves)
{
    struct tc_cache *cache = tc_start();

    tc_options.cache_budget = 0;
    tc_budget_update_share(cache);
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
        tc_budget_count_awake(1);
        tc_budget_update_share(sleepers[i]);
        while (tc_budget_take(sleepers[i], KIB, false))
            held += KIB;
    }
    return held;
}

Test(budget, bounds_all_caches_together_and_gets_it_all_back)
{
    struct tc_cache *sleepers[SLEEPERS];
    size_t held = fill_sleepers(sleepers);
    size_t first_share = sleepers[0]->held;

    assert_true(first_share > 0 && first_share <= tc_options.cache_budget / 2);
    assert_ordered(held, <=, tc_options.cache_budget);
    assert_true(tc_budget_is_short(NULL));
    tc_budget_update_share(sleepers[0]);
    assert_ordered(sleepers[0]->share, <, first_share);
    for (size_t i = 0; i < SLEEPERS; i++) {
        tc_budget_settle(sleepers[i]);
        tc_budget_count_awake(-1);
    }
    assert_true(!tc_budget_is_short(NULL));
    assert_equal(fill_sleepers(sleepers), held);
    assert_equal(sleepers[0]->held, first_share);
}

static size_t cached_after_pairs(size_t size, size_t step)
{
    for (size_t i = 0; i < 10; i++)
        ALLOC(free)(ALLOC(malloc)(size + i * step));
    return tc_cache_bytes(tc_thread_cache(), TC_CLASSES);
}

static void add_cache_holding(size_t bytes)
{
    struct tc_cache *cache = tc_metadata_alloc(sizeof *cache);

    cache->states[0].pool.keep = bytes / tc_class_size(0);
    tc_budget_settle(cache);
}

Test(budget, what_the_other_threads_do_not_use_goes_to_one_that_is_busy)
{
    struct tc_cache *cache = tc_start();
    size_t alone = cache->share;

    tc_budget_count_awake(SLEEPERS);
    tc_budget_update_share(cache);
    assert_equal(cache->share, alone);
    add_cache_holding(alone);
    tc_budget_update_share(cache);
    assert_equal(cache->share, alone / 2);
}

Test(budget, is_short_for_a_thread_that_is_refused_beside_a_crowd)
{
    struct tc_cache *cache = tc_start();

    tc_budget_count_awake(10 * SLEEPERS);
    add_cache_holding(tc_options.cache_budget / 2);
    tc_budget_update_share(cache);
    assert_true(!tc_budget_is_short(cache));
    assert_true(!tc_budget_take(cache, TC_BIN_MOST_BYTES, false));
    assert_true(tc_budget_is_short(cache) && !tc_budget_is_short(NULL));
    tc_budget_count_awake(-10 * SLEEPERS);
    tc_budget_update_share(cache);
    assert_true(!tc_budget_is_short(cache));
}

Test(cache, a_cached_medium_block_serves_only_the_alignments_that_it_has)
{
    for (size_t size = 20 * KIB; size <= 120 * KIB; size += 20 * KIB) {
        for (size_t alignment = TC_ALIGNMENT; alignment <= MIB; alignment *= 2) {
            void *block = NULL;
            void *cached = NULL;
            for (int round = 0; round < 4; round++)
                ALLOC(free)(cached = ALLOC(malloc)(size));
            tc_thread_bins->countdown = 1;
            bool served = tc_fast_alloc_medium(size, alignment, &block);
            assert_equal(served, tc_is_aligned(cached, alignment));
            assert_equal(block, served ? cached : NULL);
            ALLOC(free)(block);
        }
    }
}

Test(cache, one_large_block_stays_only_while_its_size_is_asked_for_again_and_again)
{
    assert_equal(cached_after_pairs(MIB, TC_PAGE), 0);
    assert_equal(cached_after_pairs(MIB, 0), MIB);
    void *larger = ALLOC(malloc)(MIB + 1);
    assert_ordered(ALLOC(malloc_usable_size)(larger), >, MIB);
    assert_equal(tc_cache_bytes(tc_thread_cache(), TC_CLASSES), 0);
    assert_equal(cached_after_pairs(TC_SPAN_BIN_MOST_BYTES + 1, 0), 0);
}

Test(cache, a_large_block_of_another_size_stays_out_of_the_bin_for_the_repeated_one)
{
    ALLOC(free)(ALLOC(malloc)(2 * MIB)); /* so that no smaller block can have advice */
    void *other = ALLOC(malloc)(MIB / 2);

    assert_equal(cached_after_pairs(MIB, 0), MIB);
    void *repeated = ALLOC(malloc)(MIB);
    ALLOC(free)(other);
    assert_equal(tc_cache_bytes(tc_thread_cache(), TC_CLASSES), 0);
    ALLOC(free)(repeated);
    assert_equal(tc_cache_bytes(tc_thread_cache(), TC_CLASSES), MIB);
    check_heap();
}

Test(bins, of_spans_grow_to_hold_a_round_within_their_part_of_the_share)
{
    struct tc_cache *cache = tc_start();
    void *blocks[256];

    for (size_t size = 20 * KIB; size <= TC_CACHED_MAX; size *= 2) {
        for (int round = 0; round < 20; round++) {
            for (size_t i = 0; i < TC_COUNT_OF(blocks); i++)
                blocks[i] = ALLOC(malloc)(size);
            for (size_t i = 0; i < TC_COUNT_OF(blocks); i++)
                ALLOC(free)(blocks[i]);
        }
        size_t bytes = capacity(cache, tc_medium_class_of(size)) * size;
        assert_ordered(bytes, <=, cache->share / TC_SPAN_BIN_SHARE);
        assert_ordered(bytes, >, cache->share / TC_SPAN_BIN_SHARE / 2);
        assert_ordered(cache->slots_used, <=, tc_cache_slots());
        check_heap();
    }
}

Test(bins, of_spans_together_leave_little_with_a_thread_that_has_freed_everything)
{
    static void *blocks[4000];
    struct tc_cache *cache = tc_start();

    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < TC_COUNT_OF(blocks); i++)
            blocks[i] = ALLOC(malloc)(tc_class_size(TC_ALL_CLASSES - 1 - i % 28));
        for (size_t i = 0; i < TC_COUNT_OF(blocks); i++)
            ALLOC(free)(blocks[i]);
        assert_ordered(cache->held_for_spans, <=, 12 * MIB);
    }
    assert_ordered(tc_cache_bytes(cache, TC_CLASSES), >, 0);
}

/* The bins are left empty, as by a thread that goes on to keep its blocks or to hand them on. */
Test(bins, of_spans_give_up_all_capacity_that_stays_empty)
{
    struct tc_cache *cache = tc_start();
    void *blocks[4];

    for (size_t cls = tc_medium_class_of(TC_SMALL_MAX + 1); cls <= TC_ALL_CLASSES; cls++) {
        size_t size = cls < TC_ALL_CLASSES ? tc_class_size(cls) : MIB / 4 + TC_PAGE;
        for (int round = 0; round < 4; round++) {
            for (size_t i = 0; i < TC_COUNT_OF(blocks); i++)
                assert_true(blocks[i] = ALLOC(malloc)(size));
            for (size_t i = 0; round < 3 && i < TC_COUNT_OF(blocks); i++)
                ALLOC(free)(blocks[i]);
        }
    }
    assert_equal(tc_cache_bytes(cache, TC_CLASSES), 0);
    assert_ordered(cache->held_for_spans, >, MIB);
    for (int period = 0; period < 100; period++)
        inside_gate(tc_cache_end_period(cache));
    assert_equal(cache->held_for_spans, 0);
}

Test(budget, is_no_more_than_the_room_under_a_hard_limit)
{
    struct tc_cache *cache = tc_start();

    tc_options.limit = 64 * MIB;
    assert_true(ALLOC(malloc)(56 * MIB));
    tc_budget_update_share(cache);
    assert_ordered(TC_BUDGET_PARTS * cache->share, <=, 8 * MIB);
}
