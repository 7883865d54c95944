/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splitting, merging, lending and remapping spans. */
#include "span/huge.h"
#include "span/purge.h"
#include "span/resident.h"
#include "unit/suite.h"

HEAP_SUITE(spans);

Test(spans, neighbours_merge_in_every_order)
{
    const size_t size = 5 * TC_PAGE;
    const char *orders[] = {"012", "021", "102", "120", "201", "210"};

    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        struct tc_span *spans[] = {new_span(size), NULL, NULL};
        spans[1] = new_span(size);
        spans[2] = new_span(size);
        char *start = spans[0]->start;
        for (const char *next = orders[i]; *next; next++)
            free_span(spans[*next - '0']);
        assert_equal(tc_space_free_span_at(tc_spaces, start)->size, 3 * size);
        assert_equal(tc_spaces->dirty, 3 * size);
    }
}

/*
 * An unmapped page can still name any record. Once that of the span behind has been retired,
 * another thread may have it, so an assertion forbids a second look at it.
 */
Test(spans, merge_once_with_a_neighbour_that_a_stale_entry_names_too)
{
    const size_t size = 5 * TC_PAGE;
    struct tc_span *in_front = new_span(size);
    struct tc_span *span = new_span(size);
    char *start = span->start;

    free_span(new_span(size));
    tc_pagemap_set(start - TC_PAGE, tc_space_free_span_at(tc_spaces, start + size));
    free_span(span);
    tc_pagemap_set(start - TC_PAGE, in_front);
    assert_equal(tc_space_free_span_at(tc_spaces, start)->size, 2 * size);
}

/* The padding of a huge page is freed as dirty, and still zero. */
Test(spans, untouched_memory_is_no_longer_zero_once_it_merges_with_used_memory)
{
    struct tc_span *untouched = new_span(5 * TC_PAGE);

    free_span(new_span(5 * TC_PAGE));
    assert_true(untouched->zero);
    tc_space_lock(tc_spaces);
    struct tc_span *merged = tc_space_put(tc_spaces, untouched, TC_SPAN_DIRTY);
    tc_space_unlock(tc_spaces);
    assert_true(merged->size == 10 * TC_PAGE && !merged->zero);
}

Test(spans, grow_over_dirty_and_clean_memory_but_not_over_a_neighbour)
{
    struct tc_span *span = new_span(8 * TC_PAGE);
    struct tc_span *neighbour = new_span(8 * TC_PAGE);
    char *start = span->start;

    assert_true(!tc_span_grow(span, 9 * TC_PAGE, 9 * TC_PAGE));
    free_span(neighbour);
    assert_true(tc_span_grow(span, 20 * TC_PAGE, 40 * TC_PAGE));
    assert_true(span->start == start && span->size == 40 * TC_PAGE && !span->zero);
    tc_span_shrink(span, TC_PAGE);
    assert_equal(tc_spaces->used, TC_PAGE);
    assert_equal(tc_spaces->dirty, 39 * TC_PAGE);
}

/* The callers go on with the size that they knew: a user heap counts it, and rallocx zeroes from
 * it. */
Test(spans, keep_their_size_if_they_cannot_grow_by_enough)
{
    struct tc_span *span = new_span(8 * TC_PAGE);

    free_span(new_span(8 * TC_PAGE));
    tc_options.limit = tc_resident_bytes();
    assert_true(!tc_span_grow(span, 40 * TC_PAGE, 40 * TC_PAGE));
    assert_equal(span->size, 8 * TC_PAGE);
    assert_equal(tc_spaces->used, 8 * TC_PAGE);
}

/* Every page gets a byte, so a span that claims to be zero shows any earlier use. */
static void check_and_soil(struct tc_span *span)
{
    for (char *page = span->start; page < tc_span_end(span); page += TC_PAGE) {
        assert_true(!span->zero || *page == 0);
        *page = 1;
    }
}

Test(spans, random_use_keeps_zero_and_the_resident_count_true)
{
    struct tc_span *spans[64] = {0};
    uint64_t random = 3;

    for (size_t step = 0; step < 4000; step++) {
        struct tc_span **slot = &spans[random_below(&random, COUNT_OF(spans))];
        size_t size = random_size(&random, 0, 8) * TC_PAGE;
        size_t alignment = TC_PAGE << random_below(&random, 3) * 3;
        if (!*slot) {
            *slot = tc_span_alloc(tc_spaces, size, alignment, step % 3 * size / 2);
            assert_true(*slot && (*slot)->size == size && is_aligned((*slot)->start, alignment));
            check_and_soil(*slot);
        } else if (step % 4) {
            free_span(*slot);
            *slot = NULL;
        } else if (size < (*slot)->size) {
            tc_span_shrink(*slot, size);
        } else {
            tc_span_grow(*slot, size, 2 * size);
        }
        if (step % 200 == 0) {
            check_heap();
            tc_purge_all(step * KIB);
        }
        assert_equal(tc_resident_bytes(), tc_spaces->used + tc_spaces->dirty);
    }
}

static void *churn(void *unused)
{
    for (size_t i = 0; i < 20000; i++)
        free_span(new_span((1 + i % 7) * TC_PAGE));
    return unused;
}

Test(spans, threads_that_share_a_space_lose_no_span)
{
    for (int round = 0; round < 5; round++) {
        run_threads(4, churn);
        assert_equal(tc_spaces->used, 0);
    }
}

Test(spans, another_space_borrows_before_the_heap_grows)
{
    struct tc_space *other = second_arena()->space;

    tc_options.trim_threshold = 64 * MIB;
    free_span(new_span(16 * MIB));
    size_t before = tc_resident_bytes();
    for (size_t size = 8 * MIB; size >= 64 * KIB; size /= 4)
        assert_true(tc_span_alloc(other, size, TC_PAGE, 0));
    assert_equal(tc_resident_bytes(), before);
}

Test(spans, a_remapped_block_leaves_its_space_and_its_old_address)
{
    struct tc_span *span = new_span(8 * MIB);
    char *old = span->start;

    stamp(old, 8 * MIB, 1);
    tc_span_set_state(span, TC_SPAN_MEDIUM);
    assert_true(tc_huge_remap(span, 3000 * MIB) && has_stamp(span->start, 8 * MIB, SIZE_MAX, 1));
    assert_true(tc_spaces->used == 0 && tc_resident_bytes() == span->size);
    assert_equal(tc_span_containing(tc_span_end(span) - 1), span);
    assert_true(span->start == old || !tc_span_containing(old));
    check_heap();
    tc_huge_free(span, 0);
    assert_equal(tc_resident_bytes(), 0);
}
