/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The three rules of a pool, under an owner that does just what they say. */
#include "base/pool.h"

#include "unit/suite.h"

PLAIN_SUITE(pool);

enum { SEEDS = 300, PERIODS = 300 };

struct owner {
    struct tc_pool pool;
    size_t level, cap;
};

static void put(struct owner *owner, size_t amount)
{
    size_t spill = tc_excess(owner->level + amount, owner->pool.keep);

    owner->level += amount - spill;
    tc_pool_note_spill(&owner->pool, spill);
}

/* Returns what it could not serve. */
static size_t take(struct owner *owner, size_t amount)
{
    size_t lacking = tc_excess(amount, owner->level);

    owner->level -= amount - lacking;
    tc_pool_note_level(&owner->pool, owner->level);
    owner->pool.keep =
        tc_min(owner->pool.keep + tc_pool_note_miss(&owner->pool, lacking), owner->cap);
    return lacking;
}

static size_t end_period(struct owner *owner)
{
    size_t unused = tc_pool_end_period(&owner->pool, owner->level);

    assert_ordered(unused, <=, owner->level);
    owner->level -= unused;
    assert_ordered(owner->level, <=, owner->pool.keep);
    return unused;
}

Test(pool, grows_by_no_more_than_it_has_let_go)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct owner owner = {.cap = SIZE_MAX};
        uint64_t random = seed;
        size_t let_go = 0;
        size_t grown = 0;
        for (int step = 0; step < 1000; step++) {
            struct owner before = owner;
            size_t amount = random_size(&random, 0, 20);
            if (step % 50 == 49) {
                let_go += end_period(&owner);
                assert_ordered(owner.pool.keep, <=, before.pool.keep);
            } else if (random_below(&random, 10) < seed % 10) {
                put(&owner, amount);
                let_go += before.level + amount - owner.level;
            } else {
                size_t lacking = take(&owner, amount);
                assert_ordered(owner.pool.keep - before.pool.keep, <=, lacking);
                grown += owner.pool.keep - before.pool.keep;
            }
            assert_ordered(grown, <=, let_go);
        }
    }
}

Test(pool, learns_a_swing_from_one_miss_and_then_keeps_just_that)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        size_t swing = random_size(&random, 0, 40);
        struct owner owner = {.cap = random_size(&random, 0, 41)};
        put(&owner, swing);
        assert_equal(take(&owner, swing), swing);
        for (int period = 0; period < PERIODS; period++) {
            put(&owner, swing);
            assert_equal(end_period(&owner), 0);
            assert_equal(take(&owner, swing), tc_excess(swing, owner.cap));
            assert_equal(owner.pool.keep, tc_min(swing, owner.cap));
        }
    }
}

Test(pool, gives_back_exactly_the_least_that_it_held_in_a_period)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct owner owner = {.cap = SIZE_MAX};
        uint64_t random = seed;
        size_t given_back = 0;
        for (int period = 0; period < PERIODS; period++) {
            size_t least = owner.level;
            for (size_t steps = random_below(&random, 8); steps; steps--) {
                if (random_below(&random, 2))
                    put(&owner, random_size(&random, 0, 12));
                else
                    take(&owner, random_size(&random, 0, 12));
                least = tc_min(least, owner.level);
            }
            assert_equal(end_period(&owner), least);
            given_back += least;
        }
        assert_ordered(given_back, >, 0);
    }
}

Test(pool, left_alone_it_empties_in_two_periods_and_in_time_forgets)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        struct owner owner = {.pool.keep = random_size(&random, 0, 40), .cap = SIZE_MAX};
        put(&owner, random_size(&random, 0, 40));
        assert_equal(end_period(&owner), 0);
        end_period(&owner);
        assert_equal(owner.level, 0);
        for (int period = 0; period < 40 * TC_EMPTY_ROOM_SHARE; period++)
            end_period(&owner);
        assert_ordered(owner.pool.keep, <, TC_EMPTY_ROOM_SHARE);
        assert_equal(tc_pool_note_miss(&owner.pool, SIZE_MAX), 0);
    }
}

Test(pool, what_a_period_took_away_is_regained_if_it_is_missed)
{
    struct owner owner = {.pool.keep = 1000, .cap = SIZE_MAX};

    put(&owner, 1000);
    end_period(&owner);
    assert_true(end_period(&owner) == 1000 && owner.pool.keep == 0);
    take(&owner, 5000);
    assert_equal(owner.pool.keep, 1000);
}
