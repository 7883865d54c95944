/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carving, refilling, releasing and purging slabs. */
#include "arena/idle.h"
#include "arena/pages.h"
#include <signal.h>

#include "block/find.h"
#include "heap/fast.h"
#include "span/resident.h"
#include "unit/suite.h"

HEAP_SUITE(slabs);

static void *blocks[4 * TC_SLAB_MAX / TC_ALIGNMENT];

static void give_back(size_t cls, void *block)
{
    tc_arena_flush(NULL, cls, &block, 1);
}

static bool passes_fast_check(const char *p)
{
    return tc_fast_is_block(tc_slab_map_entry(p), p);
}

static enum tc_block_state state_of(void *p)
{
    struct tc_block block;

    tc_block_find(p, &block);
    return block.state;
}

Test(slabs, every_class_is_carved_in_order_and_released_when_empty)
{
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t count = tc_classes[cls].blocks;
        size_t size = tc_classes[cls].size;
        for (size_t i = 0; i < count; i++) {
            take_blocks(tc_arenas, cls, &blocks[i], 1);
            char *block = blocks[i];
            assert_equal(block, (char *)blocks[0] + i * size);
            assert_true(!passes_fast_check(block + size) && !passes_fast_check(block + 8));
            assert_equal(state_of(block), TC_BLOCK_FREED);
        }
        char *last = blocks[count - 1];
        tc_arena_flush(NULL, cls, blocks, count);
        assert_true(!passes_fast_check(last) && tc_spaces->used == 0);
        assert_equal(state_of(last), TC_BLOCK_RELEASED);
    }
}

Test(slabs, a_refill_takes_the_lowest_free_blocks_first)
{
    void *batch[4];
    const size_t freed[] = {700, 3, 64, 63};

    take_blocks(tc_arenas, 0, blocks, 1000);
    for (size_t i = 0; i < COUNT_OF(freed); i++)
        give_back(0, blocks[freed[i]]);
    assert_equal(tc_arena_refill(tc_arenas, 0, batch + 4, 4), 4);
    assert_true(batch[3] == blocks[3] && batch[2] == blocks[63]);
    assert_true(batch[1] == blocks[64] && batch[0] == blocks[700]);
}

Test(slabs, a_mark_left_by_an_earlier_slab_is_not_a_double_free)
{
    take_blocks(tc_arenas, 0, blocks, 1);
    uint64_t old_mark = *tc_mark_word(blocks[0]);
    give_back(0, blocks[0]);
    take_blocks(tc_arenas, 0, blocks + 1, 1);
    assert_equal(blocks[1], blocks[0]);
    *tc_mark_word(blocks[0]) = old_mark;
    assert_equal(state_of(blocks[0]), TC_BLOCK_LIVE);
}

Test(slabs, the_bitmap_catches_a_block_flushed_twice, .init = cr_redirect_stderr, .signal = SIGABRT)
{
    take_blocks(tc_arenas, 0, blocks, 2);
    give_back(0, blocks[0]);
    give_back(0, blocks[0]);
}

Test(slabs, a_purge_spares_live_blocks_and_keeps_free_ones_known)
{
    uint64_t random = 1;

    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t count = tc_classes[cls].blocks;
        size_t size = tc_classes[cls].size;
        size_t kept = random_below(&random, count);
        take_blocks(tc_arenas, cls, blocks, count);
        memset(blocks[kept], 7, size);
        for (size_t i = 0; i < count; i++)
            if (i != kept)
                give_back(cls, blocks[i]);
        size_t most_kept = tc_round_up(size, tc_page_size) + tc_page_size;
        assert_ordered(purge_slabs() + most_kept, >=, tc_classes[cls].slab_size);
        assert_true(is_filled(blocks[kept], size, 7));
        for (size_t i = 0; i < count; i++) {
            assert_equal(state_of(blocks[i]), i == kept ? TC_BLOCK_LIVE : TC_BLOCK_FREED);
            assert_true(i == kept || !tc_fast_is_live(tc_slab_map_entry(blocks[i]), blocks[i]));
        }
        take_blocks(tc_arenas, cls, blocks, count - 1);
        for (size_t i = 0; i < count - 1; i++)
            assert_equal(state_of(blocks[i]), TC_BLOCK_FREED);
        assert_true(tc_arenas->shelves[cls].slabs == 1 &&
                    !tc_slab_of(blocks[0])->span->purged_pages);
    }
}

/* Returns the bytes given back. */
static size_t end_period(void)
{
    size_t before = tc_resident_bytes();

    tc_idle_end_period();
    tc_slabs_purge(TC_OLD_SLABS, SIZE_MAX, &TC_ENDLESS_SLICE);
    return before - tc_resident_bytes();
}

Test(slabs, free_pages_go_back_after_one_whole_period_unused)
{
    size_t cls = tc_class_of(KIB);
    size_t count = tc_classes[cls].blocks;

    if (tc_page_size >= tc_classes[cls].slab_size)
        cr_skip_test("a slab is one page here");
    take_blocks(tc_arenas, cls, blocks, count);
    char *last = blocks[count - 1];
    tc_arena_flush(NULL, cls, blocks + 1, count - 1);
    assert_true(end_period() == 0 && is_resident(last));
    assert_true(end_period() > 0 && !is_resident(last));
    assert_equal(end_period(), 0);
}

/* Each slice starts at the first shelf, and must get past those that earlier slices have done. */
Test(slabs, a_sweep_of_many_classes_ends_though_the_clock_is_slow_to_read)
{
    void *last[16];

    if (tc_page_size >= TC_SLAB_UNIT)
        cr_skip_test("a slab is one page here");
    for (size_t cls = 0; cls < COUNT_OF(last); cls++) {
        size_t count = tc_classes[cls].blocks;
        take_blocks(tc_arenas, cls, blocks, count);
        last[cls] = blocks[count - 1];
        tc_arena_flush(NULL, cls, blocks + 1, count - 1);
    }
    tc_idle_end_period();
    tc_idle_end_period();
    advance_clock_at_each_look(TC_SLICE_US / 8);
    size_t slices = 0;
    for (bool done = false; !done; slices++) {
        assert_ordered(slices, <=, COUNT_OF(last));
        struct tc_slice slice = tc_slice_begin(0);
        done = tc_idle_sweep(&slice);
    }
    assert_ordered(slices, >, 1);
    for (size_t cls = 0; cls < COUNT_OF(last); cls++)
        assert_true(!is_resident(last[cls]));
}

Test(slabs, purged_pages_leave_the_resident_count_and_come_back_only_within_the_limit)
{
    size_t cls = tc_class_of(KIB);
    size_t count = tc_classes[cls].blocks;
    size_t slab_size = tc_classes[cls].slab_size;

    if (tc_page_size >= slab_size)
        cr_skip_test("a slab is one page here");
    take_blocks(tc_arenas, cls, blocks, count);
    tc_arena_flush(NULL, cls, blocks + 1, count - 1);
    assert_equal(purge_slabs(), slab_size - tc_page_size);
    assert_equal(tc_resident_bytes(), tc_page_size);
    tc_options.limit = slab_size - 1;
    assert_equal(tc_arena_refill(tc_arenas, cls, blocks + count, count - 1), 0);
    tc_options.limit = slab_size;
    take_blocks(tc_arenas, cls, blocks + 1, count - 1);
    assert_equal(tc_resident_bytes(), slab_size);

    tc_arena_flush(NULL, cls, blocks + 1, count - 1);
    purge_slabs();
    give_back(cls, blocks[0]);
    assert_equal(tc_resident_bytes(), 0);
}
