/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page map. The ranges here are made up: the map never touches them. */
#include "unit/suite.h"

PLAIN_SUITE(pagemap);

#define LEAF_REACH (TC_LEAF_PAGES * TC_PAGE)
#define BASE ((char *)(1000 * LEAF_REACH))

static void enter(struct tc_span *span, char *start, size_t size)
{
    assert_true(tc_pagemap_prepare(start, size));
    tc_span_set_state(span, TC_SPAN_BUSY);
    tc_span_set_range(span, start, size);
    tc_pagemap_set_range(start, size, span);
    tc_span_set_state(span, TC_SPAN_MEDIUM);
}

/* Each range is laid over the stale entries of those before it. */
Test(pagemap, finds_a_range_from_every_page_and_from_none_outside)
{
    static struct tc_span spans[400];
    uint64_t random = 1;

    for (struct tc_span *span = spans; span < spans + COUNT_OF(spans); span++) {
        char *start = BASE - (random_size(&random, 0, 19) - 1) * TC_PAGE;
        size_t size = random_size(&random, 0, 20) * TC_PAGE;
        enter(span, start, size);
        for (size_t offset = 0; offset < size; offset += TC_PAGE)
            assert_equal(tc_span_containing(start + offset), span);
        assert_equal(tc_span_containing(start + size - 1), span);
        assert_true(!tc_span_containing(start - 1) && !tc_span_containing(start + size));
        tc_span_set_state(span, TC_SPAN_SPARE);
        assert_true(!tc_span_containing(start));
    }
}

Test(pagemap, takes_any_address)
{
    static struct tc_span span;

    enter(&span, BASE, TC_PAGE);
    assert_true(!tc_span_containing(NULL) && !tc_span_containing((void *)UINTPTR_MAX));
    for (unsigned bit = TC_PAGE_SHIFT; bit < 64; bit++)
        assert_true(!tc_span_containing((void *)((uintptr_t)BASE ^ (uintptr_t)1 << bit)));
    char *last_page = (char *)((uintptr_t)1 << TC_ADDRESS_BITS) - TC_PAGE;
    assert_true(tc_pagemap_prepare(last_page, TC_PAGE));
    assert_true(!tc_pagemap_prepare(last_page, 2 * TC_PAGE));
}

Test(pagemap, leaves_stay_in_order_and_a_borrowed_one_is_not_lost)
{
    const size_t order[] = {5, 1, 9, 5, 3};
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(order); i++)
        tc_pagemap_settle_leaf(tc_pagemap_borrow_leaf(), BASE + order[i] * LEAF_REACH);
    for (const struct tc_leaf *leaf = tc_pagemap_first_leaf(); leaf; leaf = leaf->next, count++)
        assert_true(!leaf->next || leaf->index < leaf->next->index);
    assert_equal(count, 4);
    struct tc_leaf *spare = tc_pagemap_borrow_leaf();
    tc_pagemap_settle_leaf(spare, NULL);
    assert_equal(tc_pagemap_borrow_leaf(), spare);
}

static struct tc_span stale;
static bool finished;

/* A block just below BASE that is freed, merges downwards, and is handed out again. */
static void *recycle_record(void *unused)
{
    while (!tc_load(&finished)) {
        tc_span_set_state(&stale, TC_SPAN_DIRTY);
        tc_span_set_range(&stale, BASE - MIB, MIB);
        tc_span_set_range(&stale, BASE - TC_PAGE, TC_PAGE);
        tc_span_set_state(&stale, TC_SPAN_MEDIUM);
    }
    return unused;
}

Test(pagemap, a_stale_record_that_is_changing_never_passes_for_the_right_one)
{
    static struct tc_span live;
    size_t wrong = 0;

    enter(&stale, BASE + TC_PAGE, TC_PAGE);
    tc_span_set_state(&stale, TC_SPAN_DIRTY);
    tc_span_set_range(&stale, BASE - TC_PAGE, TC_PAGE);
    enter(&live, BASE, TC_SLAB_UNIT);
    pthread_t thread = start_thread(recycle_record, NULL);
    for (size_t i = 0; i < 20000000; i++)
        wrong += tc_span_containing(BASE + TC_PAGE) != &live;
    tc_store(&finished, true);
    join_thread(thread);
    assert_equal(wrong, 0);
}
