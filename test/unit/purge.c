/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When dirty spans go back to the kernel. */
#include "span/purge.h"

#include <sys/mman.h>

#include "heap/upkeep.h"
#include "span/shed.h"
#include "sys/kernel.h"
#include "unit/suite.h"

HEAP_SUITE(purge);

static void end_period(void)
{
    tc_purge_end_period(0);
    assert_true(tc_purge_owed(&TC_ENDLESS_SLICE));
}

Test(purge, dirty_memory_goes_back_after_one_whole_period_unused)
{
    const size_t size = 2 * TC_MAX_PAGE_SIZE;
    struct tc_span *span = new_span(size);
    char *start = memset(span->start, 1, size);

    for (int period = 0; period < 3; period++) {
        free_span(span);
        end_period();
        assert_true(is_resident(start));
        span = new_span(size);
    }
    free_span(span);
    end_period();
    end_period();
    assert_true(!is_resident(start) && tc_resident_bytes() == 0);
}

Test(purge, a_span_gives_whole_regions_before_its_ragged_ends)
{
    struct tc_span *large = new_span(4 * TC_REGION + 3 * TC_MAX_PAGE_SIZE);
    char *start = memset(large->start, 1, large->size);
    char *end = tc_span_end(large);
    size_t purged = 0;

    free_span(large);
    assert_equal(tc_space_purge_one(tc_spaces, TC_PAGE, TC_ANY_SPANS), TC_REGION);
    for (char *page = start; page < end; page += tc_page_size) {
        assert_equal(is_resident(page), page < tc_align_up(start, TC_REGION) ||
                                            is_resident(tc_align_down(page, TC_REGION)));
        purged += is_resident(page) ? 0 : tc_page_size;
    }
    assert_equal(purged, TC_REGION);
}

Test(purge, locked_pages_are_set_aside_and_are_not_taken_for_zero)
{
    struct tc_span *span = new_span(tc_page_size);

    if (mlock(memset(span->start, 1, span->size), span->size) != 0)
        cr_skip_test("this process may not lock memory");
    free_span(span);
    tc_purge_all(0);
    assert_equal(tc_spaces->dirty, 0);
    struct tc_span *again = new_span(tc_page_size);
    assert_true(*again->start == 1 && !again->zero);
}

Test(purge, a_steady_heap_of_mixed_sizes_stops_faulting_pages_in)
{
    enum { LIVE = 2000, ROUNDS = 20 };
    static struct tc_span *spans[LIVE];
    uint64_t random = 1;
    size_t asked = 0;
    size_t fresh = 0;

    tc_options.huge_pages = false;
    for (size_t step = 0; step < (size_t)LIVE * ROUNDS; step++) {
        struct tc_span **slot = &spans[step < LIVE ? step : random_below(&random, LIVE)];
        if (*slot)
            free_span(*slot);
        *slot = new_span((1 + random_below(&random, 50)) * tc_page_size);
        inside_gate(tc_upkeep_review((*slot)->size));
        if (step >= (size_t)LIVE * ROUNDS / 2) {
            asked += (*slot)->size;
            fresh += (*slot)->zero ? (*slot)->size : 0;
        }
    }
    assert_ordered(fresh, <, asked / 100);
}

Test(purge, growth_past_the_peak_is_paid_for_with_dirty_spans)
{
    struct tc_span *spans[60];

    tc_options.huge_pages = false;
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        spans[i] = new_span(MIB);
    inside_gate(tc_upkeep_review(0));
    for (size_t i = 0; i < COUNT_OF(spans); i += 2)
        free_span(spans[i]);
    inside_gate(tc_upkeep_review(0));
    assert_equal(tc_spaces->dirty, 30 * MIB);

    new_span(10 * MIB);
    inside_gate(tc_upkeep_review(10 * MIB));
    assert_equal(tc_resident_bytes(), 60 * MIB);
}

Test(purge, misses_never_raise_what_may_stay)
{
    for (int round = 0; round < 20; round++) {
        struct tc_span *spans[100];
        for (size_t i = 0; i < COUNT_OF(spans); i++) {
            spans[i] = new_span(MIB);
            inside_gate(tc_upkeep_review(MIB));
        }
        for (size_t i = 0; i < COUNT_OF(spans); i++) {
            free_span(spans[i]);
            inside_gate(tc_upkeep_review(MIB));
        }
        assert_ordered(tc_resident_bytes(), >, 16 * MIB);
        assert_ordered(tc_resident_bytes(), <=, 33 * MIB);
    }
}

static size_t most_in_use_during_unmaps;

static long note_bytes_in_use(long number, long a, long b, long c, long d, long e)
{
    if (number == SYS_munmap)
        most_in_use_during_unmaps = tc_max(most_in_use_during_unmaps, tc_bytes_in_use());
    return tc_syscall(number, a, b, c, d, e, 0);
}

Test(purge, free_spans_that_wait_to_be_unmapped_do_not_count_as_live)
{
    struct tc_span *spans[8];

    for (size_t i = 0; i < COUNT_OF(spans); i++)
        spans[i] = new_span(TC_LEAST_HOLE);
    for (size_t i = 0; i < COUNT_OF(spans); i += 2)
        free_span(spans[i]);
    size_t in_use = tc_bytes_in_use();
    tc_memory_hook = note_bytes_in_use;
    tc_spaces_unmap_free();
    tc_memory_hook = NULL;
    assert_equal(most_in_use_during_unmaps, in_use);
}

/* The dirty bytes that are left when a request of this size finds the heap far past its peak. */
static size_t pieces_left_beside_free_slabs(size_t request)
{
    static void *blocks[8 * KIB];
    struct tc_span *spans[128];
    size_t cls = tc_class_of(KIB);

    take_blocks(tc_arenas, cls, blocks, COUNT_OF(blocks));
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        spans[i] = new_span(128 * KIB);
    for (size_t i = 0; i < COUNT_OF(spans); i += 2)
        free_span(spans[i]);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        if (i % 4)
            tc_arena_flush(NULL, cls, &blocks[i], 1);
    }
    inside_gate(tc_store(&tc_review_is_due, true); tc_upkeep_review(request));
    return tc_bytes_dirty();
}

Test(purge, short_gaps_give_way_to_free_bytes_in_slabs_for_a_small_request)
{
    assert_ordered(pieces_left_beside_free_slabs(KIB), <=, 2 * MIB);
}

Test(purge, short_gaps_stay_for_a_request_that_needs_many_to_choose_from)
{
    assert_ordered(pieces_left_beside_free_slabs(128 * KIB), >=, 7 * MIB);
}
