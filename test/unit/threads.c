/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caches of threads that have ended. */
#include "cache/threads.h"

#include <limits.h>

#include "unit/suite.h"

HEAP_SUITE(threads);

static size_t caches(void)
{
    struct tc_cache_totals totals;

    tc_threads_count(&totals);
    return totals.caches;
}

static void use_every_tier(void)
{
    for (int round = 0; round < 3; round++)
        for (const size_t *size = tier_sizes; *size; size++)
            ALLOC(free)(ALLOC(malloc)(*size));
}

static pthread_key_t key;

static void allocate_in_the_last_round(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, (char *)round + 1);
    else
        use_every_tier();
}

static void *allocate_too_late(void *unused)
{
    pthread_setspecific(key, (void *)1);
    return unused;
}

static void *allocate_in_time_too(void *unused)
{
    use_every_tier();
    return allocate_too_late(unused);
}

static void run_until_the_last_round(thread_body *body)
{
    assert_equal(pthread_key_create(&key, allocate_in_the_last_round), 0);
    run_in_thread(body, NULL);
}

static void assert_only_this_thread_is_left(void)
{
    size_t threads = 0;

    tc_arenas_drain_depots(false);
    tc_for_each_arena (arena) {
        threads += arena->threads;
        assert_equal(arena->space->used, 0);
    }
    assert_true(threads == 1 && caches() == 1);
}

Test(threads, one_that_has_exited_gets_no_new_cache)
{
    run_until_the_last_round(allocate_in_time_too);
    assert_only_this_thread_is_left();
}

Test(threads, one_that_died_without_its_destructor_is_reaped)
{
    run_until_the_last_round(allocate_too_late);
    assert_equal(caches(), 2);
    inside_gate(tc_threads_visit(SIZE_MAX, TC_QUIET_MS));
    assert_only_this_thread_is_left();
}

Test(threads, the_dead_do_not_gather_with_one_arena)
{
    tc_options.arenas = 1;
    for (int i = 0; i < 50; i++) {
        run_until_the_last_round(allocate_too_late);
        assert_ordered(caches(), <=, 4);
    }
    inside_gate(tc_threads_visit(SIZE_MAX, TC_QUIET_MS));
    assert_only_this_thread_is_left();
}

static pthread_barrier_t barrier;

static void *fill_and_sleep(void *unused)
{
    use_every_tier();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static size_t cached_blocks(void)
{
    struct tc_cache_totals totals;
    size_t blocks = 0;

    tc_threads_count(&totals);
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        blocks += totals.blocks[cls];
    return blocks;
}

/* The gate closes after the visitor has come in, as it does when another thread forks. */
static void visit_later(uint32_t forks)
{
    advance_clock(TC_QUIET_MS);
    inside_gate((tc_forks = forks, tc_threads_visit(SIZE_MAX, TC_QUIET_MS), tc_forks = 0));
}

Test(threads, a_sleepers_cache_that_a_fork_kept_from_being_taken_is_taken_later)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t sleeper = start_thread(fill_and_sleep, NULL);
    pthread_barrier_wait(&barrier);
    visit_later(0);
    visit_later(1);
    assert_ordered(cached_blocks(), >, 0);
    visit_later(0);
    assert_equal(cached_blocks(), 0);
    pthread_barrier_wait(&barrier);
    join_thread(sleeper);
}
