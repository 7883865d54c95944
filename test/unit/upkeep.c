/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When a tick sweeps the slabs. */
#include "heap/upkeep.h"

#include "span/purge.h"
#include "unit/suite.h"

HEAP_SUITE(upkeep);

/* More than two sweeps can take. */
enum { MANY_SLABS = 2500 };

static void *last_blocks[MANY_SLABS];

/* Leaves each slab with only its first block in use. */
static void make_sparse_slabs(size_t slabs)
{
    static void *blocks[TC_SLAB_MAX / KIB];
    size_t cls = tc_class_of(KIB);
    size_t count = tc_classes[cls].blocks;

    if (tc_page_size >= tc_classes[cls].slab_size)
        cr_skip_test("a slab is one page here");
    /* All are filled first, or a refill would use the room in an earlier one. */
    for (size_t i = 0; i < slabs; i++) {
        take_blocks(tc_arenas, cls, blocks, count);
        last_blocks[i] = blocks[count - 1];
    }
    for (size_t i = 0; i < slabs; i++) {
        for (size_t j = 0; j < count - 1; j++)
            blocks[j] = (char *)last_blocks[i] - j * KIB;
        tc_arena_flush(NULL, cls, blocks, count - 1);
    }
}

static size_t unpurged_slabs(void)
{
    size_t count = 0;

    for (size_t i = 0; i < MANY_SLABS && last_blocks[i]; i++)
        count += is_resident(last_blocks[i]);
    return count;
}

static void tick_after(uint64_t milliseconds)
{
    advance_clock(milliseconds);
    struct tc_cache *cache = tc_start();
    inside_gate(tc_upkeep_tick(cache));
}

/* The first tick only starts a period, and the sweep at its end only notes the sparse slabs. */
static void tick_until_noted(size_t slabs)
{
    tick_after(1);
    tick_after(tc_purge_policy().period_ms);
    assert_equal(unpurged_slabs(), slabs);
}

Test(upkeep, a_sweep_that_gave_back_much_goes_on_at_each_tick)
{
    make_sparse_slabs(MANY_SLABS);
    tick_until_noted(MANY_SLABS);
    tick_after(tc_purge_policy().period_ms);
    size_t bound = MANY_SLABS - unpurged_slabs();
    assert_true(bound > 0 && 2 * bound < MANY_SLABS);
    for (size_t left = MANY_SLABS - bound; left; left = tc_excess(left, bound)) {
        tick_after(1);
        assert_equal(unpurged_slabs(), tc_excess(left, bound));
    }
}

Test(upkeep, a_sweep_that_gave_back_little_waits_a_whole_period)
{
    make_sparse_slabs(4);
    tick_until_noted(4);
    tick_after(tc_purge_policy().period_ms - 1);
    assert_equal(unpurged_slabs(), 4);
    tick_after(1);
    assert_equal(unpurged_slabs(), 0);
}
