/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a busy thread leaves of the cache budget for the others. */
#include "cache/budget.h"
#include "unit/suite.h"

HEAP_SUITE(shares);

enum { OTHERS_AWAKE = 7, ROUNDS = 400, SPANS = 8 };
#define SPAN (256 * KIB)

static void cycle(size_t size)
{
    void *blocks[SPANS];

    for (size_t i = 0; i < SPANS; i++)
        assert_true(blocks[i] = ALLOC(malloc)(size));
    for (size_t i = 0; i < SPANS; i++)
        ALLOC(free)(blocks[i]);
}

static void *count_if_cacheless(void *count)
{
    for (size_t i = 0; i < ROUNDS; i++)
        cycle(64);
    *(size_t *)count += !tc_thread_cache()->held;
    return NULL;
}

/* In so large a heap, the share for medium blocks is more than the whole budget. */
Test(shares, a_thread_whose_needs_just_fill_the_budget_leaves_some_for_the_others)
{
    size_t cacheless = 0;

    tc_start();
    tc_options.cache_budget = SPANS * SPAN;
    assert_true(ALLOC(malloc)(2 * TC_CACHED_SHARE * tc_options.cache_budget));
    tc_budget_count_awake(OTHERS_AWAKE);
    for (size_t round = 0; round < ROUNDS; round++) {
        advance_clock(5);
        for (size_t i = 0; i < 64; i++)
            cycle(SPAN);
        if (round >= ROUNDS / 4)
            run_in_thread(count_if_cacheless, &cacheless);
    }
    assert_equal(cacheless, 0);
}

static pthread_barrier_t turn;

static void *reuse_one_span(void *unused)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&turn);
        for (size_t i = 0; i < 64; i++)
            ALLOC(free)(ALLOC(malloc)(SPAN));
        pthread_barrier_wait(&turn);
    }
    pthread_barrier_wait(&turn);
    return unused;
}

/* None of them is refused or over its share, so none ever gives anything up. */
Test(shares, threads_whose_spans_together_fill_the_budget_leave_some_for_small_blocks)
{
    pthread_t threads[SPANS];
    size_t cacheless = 0;

    tc_start();
    tc_options.cache_budget = SPANS * SPAN;
    assert_true(ALLOC(malloc)(2 * TC_CACHED_SHARE * tc_options.cache_budget));
    pthread_barrier_init(&turn, NULL, SPANS + 1);
    for (size_t i = 0; i < SPANS; i++)
        threads[i] = start_thread(reuse_one_span, NULL);
    for (size_t round = 0; round < ROUNDS; round++) {
        advance_clock(1);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
        if (round >= ROUNDS / 4)
            run_in_thread(count_if_cacheless, &cacheless);
    }
    pthread_barrier_wait(&turn);
    for (size_t i = 0; i < SPANS; i++)
        join_thread(threads[i]);
    assert_equal(cacheless, 0);
}
