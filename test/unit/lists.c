/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lists of free spans. The spans here are made up: the lists never touch their pages. */
#include "unit/suite.h"

PLAIN_SUITE(lists);

static struct tc_lists lists;

static struct tc_span *listed(size_t first_page, size_t pages)
{
    static struct tc_span spans[300];
    static size_t count;
    struct tc_span *span = &spans[count++];

    tc_span_set_range(span, (char *)(first_page * TC_PAGE), pages * TC_PAGE);
    tc_lists_add(&lists, span);
    return span;
}

Test(lists, the_best_fit_in_the_exact_list_comes_before_a_larger_list)
{
    struct tc_span *larger = listed(1, 4000);
    struct tc_span *loose = listed(1, 1030);
    struct tc_span *tight = listed(1, 1027);

    listed(1, 1025);
    assert_equal(tc_lists_find(&lists, 1026 * TC_PAGE, TC_PAGE), tight);
    tc_lists_remove(&lists, tight);
    assert_equal(tc_lists_find(&lists, 1026 * TC_PAGE, TC_PAGE), loose);
    tc_lists_remove(&lists, loose);
    assert_equal(tc_lists_find(&lists, 1026 * TC_PAGE, TC_PAGE), larger);
    assert_true(!tc_lists_find(&lists, 4001 * TC_PAGE, TC_PAGE));
}

Test(lists, alignment_counts_against_a_span)
{
    listed(17, 30);
    assert_true(!tc_lists_find(&lists, 16 * TC_PAGE, 16 * TC_PAGE));
    struct tc_span *enough = listed(17, 31);
    assert_equal(tc_lists_find(&lists, 16 * TC_PAGE, 16 * TC_PAGE), enough);
}

Test(lists, every_span_is_found_and_walked_at_every_size)
{
    uint64_t random = 1;
    size_t count = 0;

    for (; count < 300; count++) {
        size_t size = listed(1, random_size(&random, 0, 24))->size;
        assert_ordered(tc_lists_find(&lists, size, TC_PAGE)->size, >=, size);
    }
    for (struct tc_span *span = tc_lists_descend(&lists, NULL), *next; span; span = next) {
        next = tc_lists_descend(&lists, span);
        assert_true(!next || tc_list_of(next->size) <= tc_list_of(span->size));
        tc_lists_remove(&lists, span);
        count--;
    }
    assert_equal(count, 0);
    assert_equal(tc_lists_next(&lists, 0), TC_LISTS);
}
