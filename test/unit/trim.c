/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trim finds every free page inside slabs, wherever those are filed. */
#include "arena/pages.h"
#include "arena/shelf.h"
#include "cache/policy.h"
#include "span/audit.h"
#include "span/resident.h"
#include "sys/kernel.h"
#include "unit/suite.h"

HEAP_SUITE(trim);

static void *blocks[100000];

static void give_back(size_t cls, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        tc_arena_flush(NULL, cls, (void *[]){blocks[i]}, 1);
}

/* Fills a slab with blocks of 256 bytes, so that a page is a small part of it. */
static size_t fill_slab(void)
{
    size_t cls = tc_class_of(256);

    if (tc_page_size > tc_classes[cls].slab_size / 16)
        cr_skip_test("a slab has too few pages here");
    take_blocks(tc_arenas, cls, blocks, tc_classes[cls].blocks);
    return cls;
}

Test(trim, each_page_of_a_slab_goes_back_as_soon_as_it_is_free)
{
    size_t cls = fill_slab();
    size_t per_page = tc_page_size / tc_classes[cls].size;

    for (size_t first = 0; first + per_page < tc_classes[cls].blocks; first += per_page) {
        give_back(cls, first, first + per_page - 1);
        assert_equal(purge_slabs(), 0);
        give_back(cls, first + per_page - 1, first + per_page);
        assert_equal(purge_slabs(), tc_page_size);
        assert_true(!is_resident(blocks[first]));
    }
}

Test(trim, frees_stay_fast_until_a_purge_takes_a_mark)
{
    size_t cls = tc_class_of(256);
    size_t per_page = tc_page_size / tc_classes[cls].size;

    if (tc_page_size > tc_classes[cls].slab_size / 4)
        cr_skip_test("a slab has too few pages here");
    take_blocks(tc_arenas, cls, blocks, 2 * per_page);
    const struct tc_slab *slab = tc_slab_of(blocks[0]);
    assert_equal(purge_slabs(), tc_classes[cls].slab_size - 2 * tc_page_size);
    assert_true(slab->span->purged_pages && !tc_slab_needs_slow_free(slab));
    check_heap();
    give_back(cls, 0, per_page);
    assert_equal(purge_slabs(), tc_page_size);
    assert_true(tc_slab_needs_slow_free(slab));
}

static size_t to_free_meanwhile;

static long free_during_purge(long number, long start, long size, long advice, long d, long e)
{
    size_t count = to_free_meanwhile;

    assert_true(!tc_lock_is_held(&tc_arenas->shelves[tc_class_of(256)].lock));
    to_free_meanwhile = 0;
    give_back(tc_class_of(256), 0, count);
    return tc_syscall(number, start, size, advice, d, e, 0);
}

/* Keeps a page's worth of blocks, of which so many come back while the other pages are purged. */
static void purge_while_freeing(size_t cls, size_t count)
{
    give_back(cls, tc_page_size / tc_classes[cls].size, tc_classes[cls].blocks);
    to_free_meanwhile = count;
    tc_memory_hook = free_during_purge;
    assert_equal(purge_slabs(), tc_classes[cls].slab_size - tc_page_size);
    tc_memory_hook = NULL;
}

Test(trim, a_slab_takes_frees_while_it_is_purged_with_its_shelf_unlocked)
{
    size_t cls = fill_slab();

    purge_while_freeing(cls, 1);
    assert_equal(tc_shelf_first_in(&tc_arenas->shelves[cls], TC_SPARSE), tc_slab_of(blocks[1]));
}

Test(trim, a_slab_that_empties_while_it_is_purged_is_released)
{
    size_t cls = fill_slab();

    purge_while_freeing(cls, tc_page_size / tc_classes[cls].size);
    assert_true(tc_spaces->used == 0 && tc_resident_bytes() == 0);
}

/* A look would purge the page that the slab has been made to forget. */
Test(trim, a_slab_that_has_had_no_free_gets_no_second_look)
{
    size_t cls = fill_slab();
    size_t per_page = tc_page_size / tc_classes[cls].size;
    struct tc_span *span = tc_slab_of(blocks[0])->span;

    give_back(cls, 0, per_page);
    assert_equal(purge_slabs(), tc_page_size);
    span->purged_pages = 0;
    assert_true(tc_resident_add(tc_page_size));
    assert_equal(purge_slabs(), 0);
    give_back(cls, per_page, per_page + 1);
    assert_equal(purge_slabs(), tc_page_size);
}

Test(trim, a_crowded_slab_with_no_free_page_still_serves_before_a_purged_one)
{
    size_t cls = fill_slab();
    size_t count = tc_classes[cls].blocks;
    void *next;

    take_blocks(tc_arenas, cls, blocks + count, count);
    give_back(cls, 1, count + 1);
    purge_slabs();
    take_blocks(tc_arenas, cls, &next, 1);
    assert_equal(next, blocks[count]);
}

static void check_purged(struct tc_span *span, void *recast_and_full)
{
    if (tc_span_state(span) != TC_SPAN_SLAB)
        return;
    *(size_t *)recast_and_full += span->slab->survivors && !span->slab->free;
    struct tc_shelf *shelf = tc_shelf_of(span->slab);
    tc_shelf_lock(shelf);
    size_t missed = tc_slab_purge(shelf, span->slab);
    tc_shelf_unlock(shelf);
    assert_equal(missed, 0);
}

/* Each phase frees some of all blocks and makes larger ones, so that slabs are recast. */
Test(trim, no_free_page_is_left_after_random_work)
{
    uint64_t random = 1;
    size_t count = 0;
    size_t recast_and_full = 0;

    if (TC_DEBUG_DEFAULT)
        cr_skip_test("debug mode recasts no slab");
    for (size_t phase = 0; phase < 12; phase++) {
        size_t size = (size_t)192 << phase % 4 * 2;
        for (size_t bytes = 0; bytes < 6 * MIB && count < COUNT_OF(blocks); bytes += size)
            blocks[count++] = tc_malloc(size);
        for (size_t round = 0; round < 3; round++) {
            advance_clock(TC_QUIET_MS);
            tc_malloc_trim(0);
            tc_spans_walk(check_purged, &recast_and_full);
            for (size_t frees = count / 20; frees--;) {
                size_t victim = random_below(&random, count);
                tc_free(blocks[victim]);
                blocks[victim] = blocks[--count];
            }
        }
        for (size_t bytes = 0; phase % 4 == 0 && bytes < 6 * MIB; bytes += size)
            blocks[count++] = tc_malloc(size);
        for (size_t i = count; phase % 4 == 0 && i--;) {
            if (random_below(&random, 100)) {
                tc_free(blocks[i]);
                blocks[i] = blocks[--count];
            }
        }
    }
    assert_true(recast_and_full > 0 || tc_page_size > TC_PAGE);
}
