/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The policies: what must hold of them however they are tuned. */
#include "arena/shelf.h"
#include "cache/medium.h"
#include "heap/heap.h"
#include "span/purge.h"
#include "unit/suite.h"

PLAIN_SUITE(policy);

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
        assert_ordered(tc_dirty_cap_in_growth(policy, live, keep, live), <=, cap);
        assert_ordered(cap, <=, tc_dirty_cap(policy, 2 * live, keep));
        assert_equal(tc_mapping_step(live, keep) % TC_REGION, 0);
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
