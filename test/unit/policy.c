/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The policies: what must hold of them however they are tuned. */
#include "arena/shelf.h"
#include "cache/medium.h"
#include "heap/heap.h"
#include "span/purge.h"
#include "unit/suite.h"

PLAIN_SUITE(policy);

Test(policy, misses_raise_the_least_that_is_purged_in_slabs_up_to_a_bound)
{
    assert_equal(tc_least_to_purge(0, TC_MAX_ARENAS), TC_LEAST_SURPLUS);
    assert_equal(tc_least_to_purge(TC_MIB, 1), TC_LEAST_SURPLUS + TC_MIB);
    assert_equal(tc_least_to_purge(SIZE_MAX / 2, 1), tc_least_to_purge(SIZE_MAX / 4, 1));
}

Test(policy, a_purge_ends_under_the_cap)
{
    uint64_t random = 1;

    for (size_t i = 0; i < 30000; i++) {
        tc_options.strategy = i % 3;
        struct tc_purge_policy policy = tc_purge_policy();
        size_t live = random_size(&random, 0, 46);
        size_t keep = random_size(&random, 0, 40) - 1;
        size_t cap = tc_dirty_cap(policy, live, keep);
        assert_ordered(tc_dirty_target(policy, live, keep), <, cap);
        assert_ordered(tc_dirty_cap_in_growth(policy, live, keep, live, live), <=, cap);
        assert_ordered(cap, <=, tc_dirty_cap(policy, 2 * live, keep));
        assert_ordered(tc_dirty_cap_in_growth(policy, live, keep, 0, TC_PAGE), <=,
                       tc_dirty_cap_in_growth(policy, live, keep, 0, live + TC_PAGE));
    }
}

Test(policy, a_growing_cache_is_charged_enough_and_seldom)
{
    size_t changes = 0;
    assert_equal(tc_cache_charge(0), 0);
    for (size_t held = 16; held <= TC_MIB; held += 16) {
        size_t charge = tc_cache_charge(held);
        assert_true(charge >= held && charge < held + tc_min(held, TC_MOST_CHARGE_STEP));
        changes += charge != tc_cache_charge(held - 16);
    }
    assert_ordered(changes, <=, 21);
}

Test(policy, misses_do_not_raise_the_peak_without_end)
{
    const struct tc_purge_policy policy = {.floor = 4 * TC_MIB, .live_shift = 2};
    size_t cap = tc_dirty_cap_in_growth(policy, 64 * TC_MIB, 1024 * TC_MIB, 0, TC_KIB);
    assert_ordered(cap, <, 8 * TC_MIB);
    assert_equal(tc_dirty_cap_in_growth(policy, 64 * TC_MIB, 4096 * TC_MIB, 0, TC_KIB), cap);
}

Test(policy, a_soft_limit_only_lowers_a_cap_and_never_to_nothing)
{
    uint64_t random = 9;

    for (size_t i = 0; i < 30000; i++) {
        size_t cap = random_size(&random, 0, 40);
        size_t limit = random_size(&random, 20, 40);
        size_t rest = random_below(&random, 2 * limit);
        size_t missed = random_size(&random, 0, 40);
        size_t lowered = tc_cap_under_soft_limit(cap, limit, rest, missed);
        assert_equal(tc_cap_under_soft_limit(cap, 0, rest, missed), cap);
        assert_true(lowered <= cap && lowered >= tc_min(cap, TC_LEAST_UNDER_SOFT_LIMIT));
        if (rest > limit) {
            assert_ordered(lowered, >=, tc_min(cap, missed));
            continue;
        }
        assert_ordered(lowered, <=, tc_cap_under_soft_limit(cap, limit, rest / 2, missed));
        assert_true(lowered == cap || rest + cap > limit / 10 * 9);
        /* The limit holds, but for the share that a pool always gets. */
        assert_true(rest + lowered <= limit ||
                    lowered <= tc_max(rest / TC_IDLE_SHARE, TC_LEAST_UNDER_SOFT_LIMIT));
    }
}

Test(policy, mappings_grow_with_the_space_and_all_but_the_least_are_whole_regions)
{
    uint64_t random = 2;

    assert_equal(tc_mapping_step(0, TC_PAGE), TC_LEAST_MAPPING);
    for (size_t i = 0; i < 30000; i++) {
        size_t mapped = random_size(&random, 0, 40);
        size_t request = random_size(&random, 0, 30);
        size_t step = tc_mapping_step(mapped, request);
        assert_true(step == TC_LEAST_MAPPING || step % TC_REGION == 0);
        assert_ordered(step, >=, tc_min(tc_max(mapped, request), TC_MOST_MAPPING));
        assert_ordered(step, <=, TC_MOST_MAPPING);
        /* Or a space would map and unmap the same range by turns. */
        assert_true(!tc_clean_is_surplus(step, 0, 0));
    }
}

Test(policy, a_stake_needs_evidence_and_stays_within_its_share)
{
    uint64_t random = 3;

    for (size_t i = 0; i < 30000; i++) {
        size_t similar = random_size(&random, 0, 40) - 1;
        size_t known = similar + random_size(&random, 0, 40);
        size_t used = random_size(&random, 0, 40);
        size_t stake = tc_stake(similar, known, used);
        assert_true(stake <= similar && stake * TC_BET_SHARE <= tc_min(known, used));
        assert_equal(stake > 0, similar > 0 && tc_min(known, used) >= TC_BET_SHARE);
    }
}

Test(policy, a_class_spares_nothing_that_it_is_using_up_and_never_all)
{
    uint64_t random = 4;

    for (size_t i = 0; i < 30000; i++) {
        struct tc_class shape = tc_classes[i % TC_CLASSES];
        size_t slabs = random_size(&random, 0, 16);
        size_t free = 1 + random_below(&random, slabs * shape.blocks);
        size_t surplus = tc_shelf_surplus(free, free, slabs, shape);
        assert_ordered(surplus, <, free * shape.size);
        assert_equal(tc_shelf_surplus(free, free + 1, slabs, shape), 0);
        assert_ordered(tc_shelf_surplus(free + 1, free, slabs, shape), >=, surplus);
        assert_true(surplus > 0 || slabs < 100 || free < slabs * shape.blocks / 2);
    }
}

Test(policy, every_class_can_be_stored_and_can_gain_from_a_recast)
{
    for (const struct tc_class *shape = tc_classes; shape < tc_classes + TC_CLASSES; shape++) {
        size_t cap = tc_store_cap(shape->size);
        assert_true(cap > 0 && cap <= TC_STORE_MOST_BLOCKS);
        assert_ordered(cap * shape->size, <=, TC_STORE_MOST_BYTES);
        assert_true(!tc_recast_pays(0, shape->slab_size));
        assert_true(tc_recast_pays(shape->slab_size / 2, shape->slab_size));
    }
}

Test(policy, the_shares_of_all_threads_leave_one_over_and_grow_with_the_heap)
{
    uint64_t random = 5;

    for (size_t awake = 0; awake < 5000; awake++) {
        size_t live = random_size(&random, 0, 40);
        size_t share = tc_cache_share(64 * MIB, live, awake);
        assert_true(share > 0 && share * (awake + 1) <= 64 * MIB);
        assert_ordered(share, <=, tc_cache_share(64 * MIB, 2 * live, awake));
        assert_equal(tc_cache_share(0, live, awake), 0);
    }
}

Test(policy, a_bin_outgrows_a_batch_only_by_what_it_has_missed)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_classes[cls].size;
        size_t capacity = 0;
        for (int use = 0; use < 30; use++)
            capacity = tc_bin_grown(capacity, size, 0);
        assert_equal(capacity, tc_min(TC_BATCH_BYTES / size, tc_bin_most(size)));
        assert_equal(tc_bin_grown(capacity, size, 3), tc_min(capacity + 3, tc_bin_most(size)));
    }
}

Test(policy, a_bin_grows_to_its_limit_and_always_has_room)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_classes[cls].size;
        for (size_t capacity = 0; capacity < tc_bin_most(size); capacity++) {
            size_t grown = tc_bin_grown(capacity, size, 1);
            assert_true(capacity < grown && grown <= tc_bin_room(grown, size));
            assert_ordered(tc_bin_room(grown, size), <=, tc_bin_most(size));
        }
    }
}

Test(policy, a_slab_is_refiled_exactly_when_its_place_changes)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t blocks = tc_classes[cls].blocks;
        for (size_t free = 0, until, next; free < blocks; free++) {
            enum tc_slab_place place = tc_slab_place_for(free, blocks, &until);
            assert_true(free < until && until <= blocks && (place == TC_SLAB_FULL) == (free == 0));
            assert_equal(tc_slab_place_for(until - 1, blocks, &next), place);
            assert_true(until == blocks || tc_slab_place_for(until, blocks, &next) != place);
        }
    }
}

Test(policy, a_cached_span_holds_every_request_of_its_class)
{
    for (size_t size = 1; size <= TC_CACHED_MAX; size++) {
        unsigned step = tc_medium_class_of(size);
        assert_true(step < TC_MEDIUM_STEPS && tc_medium_class_size(step - 1) < size);
        assert_ordered(size, <=, tc_medium_class_size(step));
        assert_ordered(tc_medium_class_size(tc_medium_step(size)), <=, size);
    }
}

Test(policy, spare_room_never_makes_a_sized_free_look_wrong)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        for (size_t size = 1; size <= TC_SMALL_MAX; size++) {
            size_t roomy = size + tc_heap_spare_for(tc_classes[cls].size, size);
            assert_true(roomy > TC_SMALL_MAX ||
                        tc_small_size_fits(size, tc_classes[tc_class_of(roomy)].size));
        }
    }
}

Test(policy, a_quiet_thread_looks_at_the_clock_sooner)
{
    long calls = 0;

    for (int i = 0; i < 30; i++)
        calls = tc_calls_until_tick(calls, 0);
    assert_equal(calls, TC_TICK_MOST_CALLS);
    assert_equal(tc_calls_until_tick(calls, 10000), TC_TICK_LEAST_CALLS);
}
