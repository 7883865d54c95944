/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Free lists, splitting and merging, the pending stack, and purging. */
#include <sys/mman.h>

#include "span/huge.h"
#include "span/purge.h"
#include "span/resident.h"
#include "unit/suite.h"

PLAIN_SUITE(lists);
HEAP_SUITE(spans);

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

static void free_span(struct tc_span *span)
{
    assert_true(tc_span_free(span, TC_SPAN_BUSY));
}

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
            *slot = tc_span_alloc(tc_spaces, size, alignment, step % 3);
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

static void *free_from_afar(void *span)
{
    return (void *)(uintptr_t)tc_span_free(span, TC_SPAN_BUSY);
}

Test(spans, a_free_that_finds_the_lock_held_is_finished_by_the_holder)
{
    struct tc_span *spans[] = {new_span(TC_PAGE), new_span(TC_PAGE), new_span(TC_PAGE)};

    tc_purge_review();
    tc_space_lock(tc_spaces);
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        assert_true(run_in_thread(free_from_afar, spans[i]));
        assert_equal(tc_span_state(spans[i]), TC_SPAN_PENDING);
    }
    assert_true(!run_in_thread(free_from_afar, spans[0]));
    tc_space_unlock(tc_spaces);
    assert_true(!tc_spaces->pending.head && tc_spaces->used == 0);
}

static void *churn(void *unused)
{
    for (size_t i = 0; i < 20000; i++)
        free_span(new_span((1 + i % 7) * TC_PAGE));
    return unused;
}

Test(spans, no_pending_free_is_stranded)
{
    for (int round = 0; round < 5; round++) {
        run_threads(4, churn);
        assert_true(!tc_spaces->pending.head && tc_spaces->used == 0);
    }
}

Test(spans, dirty_memory_goes_back_after_one_whole_period_unused)
{
    const size_t size = 2 * TC_MAX_PAGE_SIZE;
    struct tc_span *span = new_span(size);
    char *start = memset(span->start, 1, size);

    for (int period = 0; period < 3; period++) {
        free_span(span);
        tc_purge_decay();
        assert_true(is_resident(start));
        span = new_span(size);
    }
    free_span(span);
    tc_purge_decay();
    tc_purge_decay();
    assert_true(!is_resident(start) && tc_resident_bytes() == 0);
}

Test(spans, locked_pages_stay_dirty_and_are_not_taken_for_zero)
{
    struct tc_span *span = new_span(tc_page_size);

    if (mlock(memset(span->start, 1, span->size), span->size) != 0)
        cr_skip_test("this process may not lock memory");
    free_span(span);
    assert_equal(tc_purge_all(0), 0);
    check_and_soil(new_span(tc_page_size));
}

Test(spans, another_space_borrows_before_the_heap_grows)
{
    struct tc_space *other = second_arena()->space;

    tc_options.trim_threshold = 64 * MIB;
    free_span(new_span(16 * MIB));
    size_t before = tc_resident_bytes();
    for (size_t size = 8 * MIB; size >= 64 * KIB; size /= 4)
        assert_true(tc_span_alloc(other, size, TC_PAGE, TC_USE_LIGHT));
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
    assert_true(tc_huge_free(span) && !tc_huge_free(span));
    assert_equal(tc_resident_bytes(), 0);
}
