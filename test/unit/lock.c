/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lock and its ranks. */
#include <sched.h>
#include <signal.h>

#include "unit/suite.h"

TestSuite(lock, .init = cr_redirect_stderr, .timeout = 120);

enum { THREADS = 6, ROUNDS = 20000 };

static struct tc_lock lock, other;
static volatile size_t counter;

/* Giving up the CPU inside the lock sends the others to sleep. */
static void *count(void *unused)
{
    for (size_t i = 0; i < ROUNDS; i++) {
        tc_lock_acquire(&lock, TC_RANK_ARENA);
        size_t seen = counter;
        if (i % 1000 == 0)
            sched_yield();
        counter = seen + 1;
        tc_lock_release(&lock, TC_RANK_ARENA);
    }
    return unused;
}

Test(lock, excludes_and_wakes_every_sleeper)
{
    run_threads(THREADS, count);
    assert_equal(counter, THREADS * ROUNDS);
    assert_true(!tc_lock_is_held(&lock));
}

Test(lock, a_waiter_goes_to_sleep)
{
    tc_lock_acquire(&lock, TC_RANK_ARENA);
    pthread_t waiter = start_thread(count, NULL);
    while (tc_load(&lock.word) != TC_LOCKED_WITH_SLEEPERS)
        sched_yield();
    assert_equal(counter, 0);
    tc_lock_release(&lock, TC_RANK_ARENA);
    join_thread(waiter);
    assert_equal(counter, ROUNDS);
}

Test(lock, may_be_tried_in_any_order)
{
    tc_lock_acquire(&lock, TC_RANK_SPACE);
    assert_true(!tc_lock_try(&lock, TC_RANK_SPACE) && tc_lock_try(&other, TC_RANK_ARENA));
    tc_lock_release(&lock, TC_RANK_SPACE);
    tc_lock_release(&other, TC_RANK_ARENA);
    assert_equal(tc_ranks_held, 0);
}

Test(lock, waiting_for_a_lower_rank_is_caught, .signal = SIGABRT)
{
    tc_lock_acquire(&lock, TC_RANK_SPACE);
    tc_lock_acquire(&other, TC_RANK_ARENA);
}

Test(lock, waiting_for_the_same_rank_is_caught, .signal = SIGABRT)
{
    tc_lock_acquire(&lock, TC_RANK_ARENA);
    tc_lock_acquire(&other, TC_RANK_ARENA);
}

Test(lock, the_holder_of_every_lock_passes_without_releasing)
{
    tc_lock_step(&lock, TC_RANK_ARENA, TC_LOCK_ALL);
    tc_holds_every_lock = true;
    tc_lock_acquire(&lock, TC_RANK_ARENA);
    tc_lock_release(&lock, TC_RANK_ARENA);
    assert_true(tc_lock_is_held(&lock));
    tc_holds_every_lock = false;
    tc_lock_step(&lock, TC_RANK_ARENA, TC_UNLOCK_ALL);
    assert_true(!tc_lock_is_held(&lock));
}

Test(lock, the_whole_set_is_taken_in_order_of_rank, .signal = SIGABRT)
{
    tc_lock_step(&lock, TC_RANK_SHARD, TC_LOCK_ALL);
    tc_lock_step(&other, TC_RANK_LEDGER, TC_LOCK_ALL);
}

Test(lock, and_within_a_rank_in_order_of_address, .signal = SIGABRT)
{
    static struct tc_lock pair[2];

    tc_lock_step(&pair[1], TC_RANK_ARENA, TC_LOCK_ALL);
    tc_lock_step(&pair[0], TC_RANK_ARENA, TC_LOCK_ALL);
}

Test(lock, the_whole_set_is_not_taken_on_top_of_a_lock, .signal = SIGABRT)
{
    tc_lock_acquire(&lock, TC_RANK_MODE);
    tc_lock_step(&other, TC_RANK_ARENA, TC_LOCK_ALL);
}
