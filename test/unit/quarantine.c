/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* In debug mode, threads that have met at a lock move apart, and then share none. */
#include "debug/quarantine.h"

#include <sched.h>

#include "debug/ledger.h"
#include "trace/stacks.h"
#include "unit/suite.h"

/* A thread that queues where it should not hangs the test, until its time limit. */
HEAP_SUITE(quarantine);

/* A round goes through the whole quarantine several times, within one slab. */
enum { WORKERS = 8, ROUND_BLOCKS = 1000, BLOCK_SIZE = 48, QUARANTINE_SIZE = 16 * KIB };

static struct worker {
    struct tc_lock *lock; /* of its shard, after its last round */
    size_t rounds_asked, rounds_done;
} workers[WORKERS];

/* In no order, since only this thread ever holds more than one. */
static void hold(struct tc_lock *lock, enum tc_lock_step step)
{
    if (step == TC_UNLOCK_ALL)
        tc_lock_drop(lock);
    else if (!tc_lock_grab(lock))
        tc_lock_wait(lock);
}

static struct tc_lock *own_lock(void)
{
    uint64_t ranks = tc_ranks_held;
    struct tc_lock *lock = tc_quarantine_lock_own();

    hold(lock, TC_UNLOCK_ALL);
    tc_ranks_held = ranks;
    return lock;
}

/* Every round has the same stacks, so only the first has any to store. */
static void *work(void *argument)
{
    struct worker *self = argument;

    for (size_t round = 1;; round++) {
        while (tc_load_acquire(&self->rounds_asked) < round)
            sched_yield();
        if (tc_load(&self->rounds_asked) == SIZE_MAX)
            return NULL;
        for (size_t i = 0; i < ROUND_BLOCKS; i++)
            ALLOC(free)(ALLOC(malloc)(BLOCK_SIZE));
        self->lock = own_lock();
        tc_store_release(&self->rounds_done, round);
    }
}

static void begin_round(struct worker *worker)
{
    tc_store_release(&worker->rounds_asked, worker->rounds_done + 1);
}

static bool is_working(struct worker *worker)
{
    return tc_load_acquire(&worker->rounds_done) < worker->rounds_asked;
}

static void await_round(struct worker *worker)
{
    while (is_working(worker))
        sched_yield();
}

/* A thread that moves may wait once, to cut the shard that it leaves down to its new share. */
static void meet_at(struct tc_lock *lock, struct worker *worker)
{
    hold(lock, TC_LOCK_ALL);
    begin_round(worker);
    while (is_working(worker) && tc_load(&lock->word) != TC_LOCKED_WITH_SLEEPERS)
        sched_yield();
    hold(lock, TC_UNLOCK_ALL);
    await_round(worker);
}

static void step_all_locks_but_its_own(const struct worker *worker, enum tc_lock_step step)
{
    tc_ledger_lock_step(step);
    tc_stacks_lock_step(step);
    for (struct worker *other = workers; other < workers + WORKERS; other++)
        if (other != worker)
            hold(other->lock, step);
}

Test(quarantine, a_thread_allocates_and_frees_while_the_other_threads_locks_are_held)
{
    pthread_t threads[WORKERS];

    tc_options.quarantine = QUARANTINE_SIZE;
    tcalloc_debug_begin();
    struct tc_lock *first = own_lock();
    for (size_t i = 0; i < WORKERS; i++) {
        threads[i] = start_thread(work, &workers[i]);
        meet_at(first, &workers[i]);
        assert_ordered(workers[i].lock, !=, first);
        for (size_t j = 0; j < i; j++)
            assert_ordered(workers[i].lock, !=, workers[j].lock);
    }

    hold(first, TC_LOCK_ALL);
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        struct tc_lock *before = worker->lock;
        step_all_locks_but_its_own(worker, TC_LOCK_ALL);
        begin_round(worker);
        await_round(worker);
        step_all_locks_but_its_own(worker, TC_UNLOCK_ALL);
        assert_equal(worker->lock, before);
    }
    hold(first, TC_UNLOCK_ALL);

    for (size_t i = 0; i < WORKERS; i++) {
        tc_store_release(&workers[i].rounds_asked, SIZE_MAX);
        join_thread(threads[i]);
    }
}
