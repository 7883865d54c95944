/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Depots, adoption and the choice of arena. */
#include "arena/depot.h"
#include "arena/idle.h"
#include "arena/shelf.h"
#include "heap/stats.h"
#include "sys/cpus.h"
#include "unit/suite.h"

HEAP_SUITE(arenas);

static void *blocks[4 * TC_BIN_MOST_BLOCKS];

/* Its depot lets a batch go, and then a refill would have used it. */
static void miss_a_batch(struct tc_arena *producer, size_t count)
{
    void *batch[TC_BIN_MOST_BLOCKS];

    take_blocks(producer, 0, batch, count);
    tc_arena_flush(tc_arenas, 0, batch, count);
    size_t taken = tc_arena_refill(producer, 0, batch + count, count);
    tc_arena_flush(NULL, 0, batch + count - taken, taken);
}

Test(arenas, a_batch_for_another_thread_comes_back_whole)
{
    struct tc_arena *producer = second_arena();
    void *batch[32];

    miss_a_batch(producer, 32);
    take_blocks(producer, 0, blocks, 32);
    tc_arena_flush(tc_arenas, 0, memcpy(batch, blocks, sizeof batch), 32);
    assert_equal(producer->depots[0].count, 32);
    check_heap();
    assert_equal(tc_arena_refill(producer, 0, batch + 32, 32), 32);
    cr_assert_arr_eq(batch, blocks, sizeof batch);
}

Test(arenas, a_depot_that_nobody_draws_on_keeps_no_slab)
{
    size_t count = 4 * TC_BIN_MOST_BLOCKS;

    tc_options.arenas = 1;
    assert_equal(tc_arena_join(), tc_arenas);
    take_blocks(tc_arenas, 0, blocks, count);
    for (size_t i = 0; i < count; i += 64) {
        tc_arena_flush(tc_arenas, 0, blocks + i, 64);
        assert_equal(tc_arenas->depots[0].count, 0);
    }
    assert_true(tc_arenas->depots[0].count == 0 && tc_spaces->used == 0);
}

Test(arenas, a_depot_grows_only_to_its_cap_and_gives_back_what_a_period_left_unused)
{
    struct tc_arena *producer = second_arena();
    const struct tc_depot *depot = &producer->depots[0];
    size_t cap = tc_most_cached(tc_classes[0].size);

    take_blocks(producer, 0, blocks, COUNT_OF(blocks));
    for (size_t i = 0; i < COUNT_OF(blocks) / 2; i += 64)
        tc_arena_flush(tc_arenas, 0, blocks + i, 64);
    take_blocks(producer, 0, blocks, COUNT_OF(blocks) / 2);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 64)
        tc_arena_flush(tc_arenas, 0, blocks + i, 64);
    assert_equal(depot->count, cap);
    tc_arenas_drain_depots(true);
    assert_equal(depot->count, cap);
    tc_arenas_drain_depots(true);
    assert_true(depot->count == 0 && producer->space->used == 0);
}

Test(arenas, a_depot_takes_its_part_of_a_batch_that_is_larger_than_its_cap)
{
    struct tc_arena *producer = second_arena();
    size_t cls = tc_class_of(2 * KIB);
    size_t cap = tc_most_cached(tc_classes[cls].size);

    for (int round = 0; round < 2; round++) {
        take_blocks(producer, cls, blocks, 3 * cap);
        tc_arena_flush(tc_arenas, cls, blocks, 3 * cap);
    }
    assert_equal(producer->depots[cls].count, cap);
}

/* Has the depot of a class turn away so many blocks, and then miss them. */
static size_t grow_depot(struct tc_arena *producer, size_t cls, size_t count)
{
    for (int round = 0; round < 2; round++) {
        take_blocks(producer, cls, blocks, count);
        tc_arena_flush(tc_arenas, cls, blocks, count);
    }
    return producer->depots[cls].count * tc_classes[cls].size;
}

Test(arenas, all_depots_keep_to_their_share_of_the_budget_and_give_it_back)
{
    struct tc_arena *producer = second_arena();
    size_t held = 0;

    tc_options.cache_budget = TC_DEPOTS_SHARE * MIB;
    for (size_t cls = TC_CLASSES; cls--;)
        held += grow_depot(producer, cls, tc_most_cached(tc_classes[cls].size));
    assert_true(held > MIB / 2 && held <= MIB && tc_depots_capacity() == held);
    for (int period = 0; period < 40; period++)
        tc_arenas_drain_depots(true);
    assert_true(tc_depots_capacity() == 0 && producer->space->used == 0);
}

Test(arenas, depots_are_emptied_when_the_heap_passes_its_peak)
{
    struct tc_arena *producer = second_arena();
    size_t cls = tc_class_of(4 * KIB);

    assert_ordered(grow_depot(producer, cls, 64) + grow_depot(producer, cls + 1, 64), >,
                   TC_REVIEW_STEP);
    tc_idle_end_period();
    tc_idle_review(&TC_ENDLESS_SLICE);
    assert_ordered(producer->depots[cls].count, >, 0);
    new_span(8 * MIB);
    tc_idle_review(&TC_ENDLESS_SLICE);
    assert_equal(producer->depots[cls].count, 0);
}

static void *use_another_class(void *unused)
{
    take_blocks(tc_arenas, 1, blocks, 100);
    tc_arena_flush(NULL, 1, blocks, 100);
    return unused;
}

Test(arenas, a_locked_class_holds_up_no_other)
{
    tc_shelf_lock(&tc_arenas->shelves[0]);
    run_in_thread(use_another_class, NULL);
    tc_shelf_unlock(&tc_arenas->shelves[0]);
    assert_equal(tc_spaces->used, 0);
}

Test(arenas, a_mixed_batch_goes_home_to_each)
{
    struct tc_arena *other = second_arena();

    for (size_t i = 0; i < 100; i++)
        take_blocks(i % 2 ? other : tc_arenas, 0, &blocks[i], 1);
    tc_arena_flush(tc_arenas, 0, blocks, 99);
    tc_arena_flush(tc_arenas, 0, blocks + 99, 1);
    tc_arenas_drain_depots(false);
    assert_true(tc_arenas->shelves[0].slabs == 0 && other->shelves[0].slabs == 0);
}

Test(arenas, a_deserted_slab_is_adopted_even_if_purged_and_its_blocks_follow)
{
    struct tc_arena *deserted = second_arena();

    take_blocks(deserted, 0, blocks, 2000);
    tc_arena_flush(NULL, 0, blocks + 1, 1999);
    purge_slabs();
    tc_arena_leave(deserted);
    take_blocks(tc_arenas, 0, blocks + 1, 1);
    assert_equal(tc_slab_of(blocks[1]), tc_slab_of(blocks[0]));
    assert_true(tc_shelf_of(tc_slab_of(blocks[0])) == tc_arenas->shelves &&
                !tc_slab_of(blocks[0])->span->purged_pages);
    check_heap();
    tc_arena_flush(NULL, 0, blocks, 2);
    assert_true(tc_arenas->shelves[0].slabs == 0 && deserted->space->used == 0);
}

Test(arenas, threads_spread_evenly_over_those_allowed)
{
    for (size_t i = 1; i < 3 * TC_MAX_ARENAS; i++)
        tc_arena_join();
    for (size_t i = 0; i < TC_MAX_ARENAS; i++)
        assert_equal(tc_arenas[i].threads, 3);
    tc_options.arenas = 1;
    assert_true(tc_arena_join() == tc_arenas && tc_arena_join() == tc_arenas);
}

static struct tc_arena *choice_under_contention(struct tc_cache *cache)
{
    struct tc_shelf *locked = &cache->arena->shelves[0];

    tc_shelf_lock(locked);
    struct tc_arena *chosen = tc_cache_arena_for(cache, 0);
    tc_shelf_unlock(locked);
    return chosen;
}

Test(arenas, a_thread_that_meets_contention_moves_if_it_shares_and_may)
{
    struct tc_cache *cache = tc_start();
    struct tc_arena *other = second_arena();

    assert_equal(choice_under_contention(cache), tc_arenas);
    tc_options.arenas = 1;
    tc_arena_join();
    assert_equal(choice_under_contention(cache), tc_arenas);
    tc_options.arenas = 2;
    assert_equal(tc_cache_arena_for(cache, 0), tc_arenas);
    assert_equal(choice_under_contention(cache), other);
    assert_true(cache->arena == other && other->threads == 2 && tc_arenas->threads == 1);
}

Test(arenas, those_that_cannot_run_at_once_share_spaces)
{
    size_t cpus = tc_cpu_count();

    for (size_t i = 0; i < TC_MAX_ARENAS; i++)
        take_blocks(tc_arena_join(), 0, &blocks[i], 1);
    assert_equal(tc_arenas_in_use, TC_MAX_ARENAS);
    assert_equal(tc_spaces_in_use, tc_min(2 * cpus, TC_MAX_ARENAS));
    struct tc_stats stats;
    tc_heap_stats(&stats);
    size_t used = 0;
    for (size_t i = 0; i < stats.arenas; i++)
        used += stats.by_arena[i].used;
    assert_equal(used, TC_MAX_ARENAS * (size_t)tc_classes[0].slab_size);
    assert_equal(stats.live, TC_MAX_ARENAS * (size_t)tc_classes[0].size);
}
