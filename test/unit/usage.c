/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The evidence on which bets are placed. */
#include "span/usage.h"

#include <sys/mman.h>

#include "span/policy.h"
#include "unit/suite.h"

PLAIN_SUITE(usage);

Test(usage, probes_tell_filled_from_empty_and_cannot_fault)
{
    char *area = tc_memory_map(MIB);

    area[0] = 1;
    assert_true(!tc_range_looks_filled(area, MIB));
    memset(area, 1, MIB);
    assert_true(tc_range_looks_filled(area, MIB) && tc_range_looks_filled(area, TC_PAGE));
    assert_equal(mprotect(area, MIB, PROT_NONE), 0);
    assert_true(!tc_range_looks_filled(area, MIB));
    assert_true(tc_memory_unmap(area, MIB) && !tc_range_looks_filled(area, MIB));
}

/* Gives out blocks, and fills the first `filled` bytes of each. Returns the stake after them. */
static size_t stake_after(struct tc_usage *usage, size_t size, size_t filled, size_t total)
{
    char *area = tc_memory_map(total);

    for (char *block = area; block < area + total; block += size) {
        tc_usage_stake(usage, size, SIZE_MAX);
        tc_usage_note(usage, (struct tc_fresh_range){block, block, size, size});
        memset(block, 1, filled);
    }
    return tc_usage_stake(usage, size, SIZE_MAX);
}

Test(usage, the_stake_follows_the_evidence_both_ways)
{
    for (size_t size = 32 * KIB; size <= 8 * MIB; size *= 4) {
        struct tc_usage usage = {0};
        assert_equal(stake_after(&usage, size, 1, 16 * MIB), 0);
        assert_equal(stake_after(&usage, size, size / 2, 16 * MIB), 0);
        size_t stake = stake_after(&usage, size, size, 32 * MIB);
        assert_true(stake > 0 && stake <= 32 * MIB);
        assert_equal(stake_after(&usage, size, 1, 16 * MIB), 0);
    }
}

Test(usage, evidence_counts_only_for_blocks_of_about_its_size)
{
    struct tc_usage usage = {0};

    assert_equal(stake_after(&usage, KIB, KIB, 8 * MIB), 8 * MIB);
    assert_ordered(stake_after(&usage, MIB, MIB, 8 * MIB), >, 0);
    assert_equal(tc_usage_stake(&usage, 64 * KIB, SIZE_MAX), 0);
    assert_equal(tc_usage_stake(&usage, 16 * MIB, SIZE_MAX), 0);
    assert_equal(tc_usage_stake(&usage, SIZE_MAX, SIZE_MAX), 0);
    assert_equal(stake_after(&usage, 64 * KIB, 1, 8 * MIB), 0);
    assert_true(tc_usage_stake(&usage, KIB, SIZE_MAX) && tc_usage_stake(&usage, MIB, SIZE_MAX));
}

Test(usage, what_a_block_gives_back_by_shrinking_is_not_held_against_it)
{
    struct tc_usage usage = {0};
    char *block = memset(tc_memory_map(4 * MIB), 1, MIB);

    tc_usage_note(&usage, (struct tc_fresh_range){block, block, 4 * MIB, 4 * MIB});
    tc_usage_note_shrink(&usage, block + MIB, 3 * MIB);
    assert_ordered(tc_usage_filled(&usage, 4 * MIB), >, 0);
}

Test(usage, the_speed_strategy_needs_no_evidence_but_spares_a_small_heap)
{
    struct tc_usage usage = {0};

    tc_options.strategy = TC_SPEED;
    assert_equal(tc_usage_stake(&usage, KIB, TC_REGION / 2), 0);
    assert_ordered(tc_usage_stake(&usage, KIB, TC_REGION), >=, TC_REGION);
}
