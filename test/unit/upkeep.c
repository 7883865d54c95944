/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When upkeep is due, and how it is cut into slices. */
#include "heap/upkeep.h"

#include "arena/idle.h"
#include "arena/pages.h"
#include "span/purge.h"
#include "unit/suite.h"

HEAP_SUITE(upkeep);

/* A slice is over after so many looks at the clock, and so has time for no more steps than that. */
enum { MANY_SLABS = 100, LOOKS_PER_SLICE = 6, US_PER_LOOK = TC_SLICE_US / LOOKS_PER_SLICE + 1 };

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

/* The first tick starts a period. What was freed before its end lies unused only in the next. */
static void tick_until_nearly_due(void)
{
    tick_after(1);
    tick_after(tc_idle_policy().period_ms);
    tick_after(tc_idle_policy().period_ms - tc_upkeep_round_ms());
    advance_clock(tc_upkeep_round_ms());
}

Test(upkeep, free_pages_in_slabs_wait_a_whole_period)
{
    make_sparse_slabs(4);
    tick_until_nearly_due();
    assert_equal(unpurged_slabs(), 4);
    tick_after(0);
    assert_equal(unpurged_slabs(), 0);
}

/* Ordinary calls, which an idle program might make, finish the work in bounded steps. */
static void assert_goes_in_slices(size_t (*left)(void), size_t step)
{
    advance_clock_at_each_look(US_PER_LOOK);
    size_t before = left();
    tick_after(0);
    assert_true(left() > 0 && left() < before && before - left() <= LOOKS_PER_SLICE * step);
    for (size_t calls = 0; (before = left()); calls++) {
        assert_ordered(calls, <, 10 * MANY_SLABS);
        void *block = ALLOC(malloc)(1);
        /* One slice for the tick, and one for a review. */
        assert_ordered(tc_excess(before, left()), <=, 2 * LOOKS_PER_SLICE * step);
        ALLOC(free)(block);
    }
}

Test(upkeep, slabs_are_swept_in_slices)
{
    /* With a slab of their own, the later calls recast none of these. */
    assert_true(ALLOC(malloc)(1));
    make_sparse_slabs(MANY_SLABS);
    tick_until_nearly_due();
    assert_goes_in_slices(unpurged_slabs, 1);
}

static size_t dirty_bytes(void)
{
    return tc_spaces->dirty;
}

/* They stay under the cap, so only the clock takes them away. */
static void make_dirty_regions(void)
{
    tc_options.strategy = TC_SPEED;
    free_span(new_span(32 * MIB));
}

Test(upkeep, dirty_spans_are_purged_in_slices)
{
    make_dirty_regions();
    tick_until_nearly_due();
    assert_goes_in_slices(dirty_bytes, TC_REGION);
}

Test(upkeep, the_purge_thread_does_all_that_is_due)
{
    make_sparse_slabs(MANY_SLABS);
    make_dirty_regions();
    tick_until_nearly_due();
    assert_true(unpurged_slabs() == MANY_SLABS && dirty_bytes() > LOOKS_PER_SLICE * TC_REGION);
    advance_clock_at_each_look(US_PER_LOOK);
    tc_upkeep_finish();
    assert_true(unpurged_slabs() == 0 && dirty_bytes() == 0);
}

static size_t bytes_over_the_cap(void)
{
    return tc_excess(dirty_bytes(), tc_idle_allowance(tc_idle_policy(), tc_bytes_in_use()).always);
}

/* Every other span stays in use, so that no one step can purge the rest. */
static void pass_the_cap(void)
{
    struct tc_span *spans[20 * LOOKS_PER_SLICE];

    for (size_t i = 0; i < COUNT_OF(spans); i++)
        spans[i] = new_span(TC_REGION);
    inside_gate(tc_upkeep_review(0));
    for (size_t i = 0; i < COUNT_OF(spans); i += 2)
        free_span(spans[i]);
    advance_clock_at_each_look(US_PER_LOOK);
}

Test(upkeep, a_review_that_runs_out_of_time_stays_due)
{
    pass_the_cap();
    assert_ordered(bytes_over_the_cap(), >, 0);
    while (bytes_over_the_cap()) {
        size_t before = dirty_bytes();
        inside_gate(tc_upkeep_review(0));
        assert_true(dirty_bytes() < before);
        assert_ordered(before - dirty_bytes(), <=, LOOKS_PER_SLICE * TC_REGION);
    }
}

Test(upkeep, a_call_may_give_back_as_much_as_it_has_freed_however_long_that_takes)
{
    pass_the_cap();
    inside_gate(tc_upkeep_review(dirty_bytes()));
    assert_equal(bytes_over_the_cap(), 0);
}

static void purge_for_growth(void)
{
    /* The first look only tells it that the class is not using its blocks up. */
    tc_slabs_purge(TC_SPARE_SLABS, SIZE_MAX, &TC_ENDLESS_SLICE);
    tc_slabs_purge(TC_SPARE_SLABS, SIZE_MAX, &TC_ENDLESS_SLICE);
}

Test(upkeep, growth_leaves_each_class_a_bin_s_worth_of_free_blocks)
{
    size_t slabs_in_a_bin = TC_BIN_MOST_BYTES / tc_classes[tc_class_of(KIB)].slab_size;

    make_sparse_slabs(slabs_in_a_bin);
    purge_for_growth();
    assert_equal(unpurged_slabs(), slabs_in_a_bin);
}

Test(upkeep, growth_takes_the_free_pages_that_a_class_has_beyond_that)
{
    make_sparse_slabs(MANY_SLABS);
    purge_for_growth();
    assert_ordered(unpurged_slabs(), <, MANY_SLABS / 2);
}

Test(upkeep, a_sweep_leaves_slabs_alone_while_live_memory_falls_fast)
{
    struct tc_span *large = new_span(16 * MIB);

    tc_options.strategy = TC_MEMORY;
    assert_true(tc_idle_sweep(&TC_ENDLESS_SLICE));
    make_sparse_slabs(MANY_SLABS);
    free_span(large);
    assert_true(tc_idle_sweep(&TC_ENDLESS_SLICE));
    assert_equal(unpurged_slabs(), MANY_SLABS);
    assert_true(tc_idle_sweep(&TC_ENDLESS_SLICE));
    assert_ordered(unpurged_slabs(), <, MANY_SLABS / 2);
}
