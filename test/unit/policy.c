/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The policies: what must hold of them however they are tuned. */
#include "arena/idle.h"
#include "arena/shelf.h"
#include "cache/spans.h"
#include "heap/heap.h"
#include "span/purge.h"
#include "unit/suite.h"

PLAIN_SUITE(policy);

Test(policy, the_allowance_grows_with_live_memory_and_is_least_at_a_peak)
{
    uint64_t random = 1;

    for (size_t i = 0; i < 30000; i++) {
        tc_options.strategy = i % 3;
        size_t live = random_size(&random, 0, 46);
        struct tc_allowance allowed = tc_idle_allowance(tc_idle_policy(), live);
        struct tc_allowance with_more = tc_idle_allowance(tc_idle_policy(), 2 * live);
        assert_true(0 < allowed.at_peak && allowed.at_peak <= allowed.always);
        assert_true(allowed.always <= with_more.always && allowed.at_peak <= with_more.at_peak);
    }
}

Test(policy, by_default_the_allowance_is_what_the_manual_promises)
{
    assert_equal(tc_idle_allowance(tc_idle_policy(), 0).always, 32 * MIB);
    assert_equal(tc_idle_allowance(tc_idle_policy(), 600 * MIB).always, 182 * MIB);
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

Test(policy, a_soft_limit_only_lowers_the_allowance_and_never_to_nothing)
{
    uint64_t random = 9;
    struct tc_idle_policy policy = tc_idle_policy();

    for (size_t i = 0; i < 30000; i++) {
        size_t limit = random_size(&random, 20, 40);
        size_t live = random_below(&random, 2 * limit);
        policy.soft_limit = 0;
        size_t unlimited = tc_idle_allowance(policy, live).always;
        policy.soft_limit = limit;
        size_t lowered = tc_idle_allowance(policy, live).always;
        assert_true(lowered <= unlimited && lowered >= MIB);
        assert_true(lowered == unlimited || live + unlimited > limit / 10 * 9);
        /* The limit holds, but for the share that may always stay. */
        assert_true(live > limit || live + lowered <= limit || lowered <= tc_max(live / 32, MIB));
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

Test(policy, clean_spans_that_had_to_stay_do_not_put_off_the_next_unmapping)
{
    uint64_t random = 3;

    for (size_t i = 0; i < 30000; i++) {
        size_t used = random_size(&random, 0, 40);
        size_t kept = random_size(&random, 0, 40);
        size_t cleaned_since = used + TC_MOST_MAPPING;
        assert_true(!tc_clean_is_surplus(kept + cleaned_since, used, kept));
        assert_true(tc_clean_is_surplus(kept + cleaned_since + TC_PAGE, used, kept));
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
        size_t cap = tc_most_cached(shape->size);
        assert_true(cap > 0 && cap <= TC_BIN_MOST_BLOCKS);
        assert_ordered(cap * shape->size, <=, TC_BIN_MOST_BYTES);
        assert_true(tc_is_crowded(0, shape->slab_size));
        assert_true(!tc_is_crowded(shape->slab_size / 2, shape->slab_size));
    }
}

Test(policy, the_shares_of_all_threads_leave_one_over_and_grow_with_the_heap)
{
    uint64_t random = 5;

    for (size_t awake = 0; awake < 5000; awake++) {
        size_t live = random_size(&random, 0, 40);
        size_t share = tc_cache_share(64 * MIB, live, awake, 64 * MIB);
        assert_true(share > 0 && share * (awake + 1) <= 64 * MIB);
        assert_ordered(share, <=, tc_cache_share(64 * MIB, 2 * live, awake, 64 * MIB));
        assert_equal(tc_cache_share(0, live, awake, 0), 0);
    }
}

Test(policy, a_thread_may_have_half_of_what_the_others_leave)
{
    size_t alone = tc_cache_share(64 * MIB, 0, 1, 0);

    for (size_t awake = 1; awake < 5000; awake++) {
        size_t equal = tc_cache_share(64 * MIB, 0, awake, 64 * MIB);
        assert_equal(tc_cache_share(64 * MIB, 0, awake, 0), alone);
        /* If the others take all of theirs, it gets no more than they do, but for rounding. */
        assert_ordered(tc_cache_share(64 * MIB, 0, awake, (awake - 1) * equal), <=, equal + awake);
    }
}

Test(policy, a_bin_outgrows_a_batch_only_by_what_it_has_missed)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_classes[cls].size;
        size_t capacity = 0;
        for (int use = 0; use < 30; use++)
            capacity = tc_bin_grown(capacity, size, 0);
        assert_equal(capacity, tc_min(TC_BATCH_BYTES / size, tc_most_cached(size)));
        assert_equal(tc_bin_grown(capacity, size, 3), tc_min(capacity + 3, tc_most_cached(size)));
    }
}

Test(policy, a_bin_grows_to_its_limit_and_always_has_room)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_classes[cls].size;
        for (size_t capacity = 0; capacity < tc_most_cached(size); capacity++) {
            size_t grown = tc_bin_grown(capacity, size, 1);
            assert_true(capacity < grown && grown <= tc_bin_room(grown, size));
            assert_ordered(tc_bin_room(grown, size), <=, tc_most_cached(size));
        }
    }
}

Test(policy, a_slab_is_refiled_exactly_when_its_fullness_changes)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t blocks = tc_classes[cls].blocks;
        for (size_t free = 0, until, next; free < blocks; free++) {
            enum tc_slab_list place = tc_fullness_of(free, blocks, &until);
            assert_true(free < until && until <= blocks && (place == TC_FULL) == (free == 0));
            assert_equal(tc_fullness_of(until - 1, blocks, &next), place);
            assert_true(until == blocks || tc_fullness_of(until, blocks, &next) != place);
        }
    }
}

Test(policy, a_cached_span_holds_every_request_of_its_class)
{
    for (size_t size = 1; size <= TC_CACHED_MAX; size++) {
        size_t cls = tc_medium_class_of(size);
        assert_true(cls >= TC_CLASSES && cls < TC_ALL_CLASSES);
        assert_true(cls == TC_CLASSES || tc_class_size(cls - 1) < size);
        assert_ordered(size, <=, tc_class_size(cls));
        assert_equal(tc_span_bin_for_size(size), size == tc_class_size(cls) ? cls : TC_NO_BIN);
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
