/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeping busy blocks out of the slabs that the fast paths turn down. */
#include "arena/recast.h"
#include "block/calls.h"
#include "heap/fast.h"
#include "span/resident.h"
#include "unit/suite.h"

HEAP_SUITE(recast);

enum { OLD_SIZE = 112, NEW_SIZE = 208, BLOCKS = 1 << 15, SPACING = 256, KEPT = BLOCKS / SPACING };

static void *kept[KEPT];

static void leave_sparse_slabs(void)
{
    static void *blocks[BLOCKS];

    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = ALLOC(malloc)(OLD_SIZE);
    for (size_t i = 0; i < BLOCKS; i++) {
        if (i % SPACING)
            ALLOC(free)(blocks[i]);
        else
            kept[i / SPACING] = blocks[i];
    }
    tcalloc_thread_flush();
}

static size_t kept_on_the_fast_path(void)
{
    size_t count = 0;

    for (size_t i = 0; i < KEPT; i++)
        count += tc_fast_is_block(tc_slab_map_entry(kept[i]), kept[i]);
    return count;
}

static void *replace_by_free(void *block)
{
    ALLOC(free)(block);
    return ALLOC(malloc)(OLD_SIZE);
}

static void *replace_by_realloc(void *block)
{
    return ALLOC(realloc)(ALLOC(realloc)(block, OLD_SIZE / 4), OLD_SIZE);
}

static void replacing_makes_all_fast(void *(*replace)(void *block))
{
    assert_ordered(kept_on_the_fast_path(), <, KEPT / 2);
    /* Otherwise realloc would find that bin empty, and go the long way. */
    ALLOC(free)(ALLOC(malloc)(OLD_SIZE / 4));
    for (size_t i = 0; i < (size_t)3 * KEPT; i++)
        kept[i % KEPT] = replace(kept[i % KEPT]);
    assert_equal(kept_on_the_fast_path(), KEPT);
}

static void make_survivors(void)
{
    leave_sparse_slabs();
    while (kept_on_the_fast_path() > KEPT / 4)
        assert_true(ALLOC(malloc)(NEW_SIZE));
}

Test(recast, survivors_that_are_replaced_do_not_come_round_again)
{
    make_survivors();
    replacing_makes_all_fast(replace_by_free);
}

Test(recast, nor_do_those_that_realloc_moves)
{
    make_survivors();
    replacing_makes_all_fast(replace_by_realloc);
}

Test(recast, nor_do_the_blocks_of_slabs_with_purged_pages)
{
    leave_sparse_slabs();
    assert_ordered(purge_slabs(), >, 0);
    replacing_makes_all_fast(replace_by_free);
}

Test(recast, no_survivor_goes_back_while_a_fork_is_under_way)
{
    make_survivors();
    void **block = kept;
    while (!tc_slab_of(*block)->survivors)
        block++;
    const struct tc_survivors *survivors = tc_slab_of(*block)->survivors;
    size_t before = survivors->count;

    tc_gate_close(NULL);
    ALLOC(free)(*block);
    assert_equal(survivors->count, before);
    tc_blocks_end_fork();
    assert_equal(survivors->count, before - 1);
}

Test(recast, a_class_first_gets_enough_ordinary_slabs_to_fill_a_bin)
{
    size_t bytes = 0;

    leave_sparse_slabs();
    while (!tc_slab_of(ALLOC(malloc)(NEW_SIZE))->survivors)
        bytes += NEW_SIZE;
    assert_ordered(bytes, >, TC_BIN_MOST_BYTES - TC_PAGE);
    assert_ordered(bytes, <, 2 * TC_BIN_MOST_BYTES);
}

Test(recast, but_not_if_the_heap_may_not_grow)
{
    leave_sparse_slabs();
    tc_options.limit = tc_resident_bytes();
    size_t purged = tc_resident.purged;
    while (!tc_slab_of(ALLOC(malloc)(NEW_SIZE))->survivors)
        assert_equal(tc_resident.purged, purged);
    assert_equal(tc_resident.purged, purged);
}
