/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two threads give up the same block at the same instant, many times over. */
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

#include "support/scenario.h"
#include "support/steps.h"

static size_t size, rounds;
static bool resizes;
static pthread_barrier_t meeting;
static void *_Atomic block;
static atomic_size_t arrivals, reports;
static __thread sigjmp_buf after_report;

static void count_report(int number)
{
    (void)number;
    reports++;
    siglongjmp(after_report, 1); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void meet(void)
{
    pthread_barrier_wait(&meeting);
}

/* Brings the threads far closer than a barrier does, if both are running. */
static void line_up(void)
{
    size_t everyone = (arrivals++ | 1) + 1;

    for (size_t spins = 0; arrivals < everyone && spins < 200000; spins++)
        continue;
}

__attribute__((noinline)) static void give_up_block(bool by_realloc, size_t delay)
{
    void *same = block;

    line_up();
    while (opaque_size(delay--))
        continue;
    free(by_realloc ? realloc(same, size / 2) : same);
}

static void give_up_and_survive(bool by_realloc, size_t delay)
{
    if (sigsetjmp(after_report, true) == 0)
        give_up_block(by_realloc, delay);
}

/* Each thread frees blocks of its own too, so that its cache has room for the shared one. */
static void *race(void *index)
{
    uint64_t random = (size_t)index;

    for (size_t round = 1; round <= rounds; round++) {
        free(opaque(malloc(size)));
        void *own = malloc(size);
        if (!index)
            block = malloc(size);
        meet();
        give_up_and_survive(index && resizes, random_below(&random, 100));
        meet();
        CHECK(reports == round);
        free(own);
        meet();
    }
    return NULL;
}

/* Arguments: the size, the rounds, and the second thread's call. */
SCENARIO(twice_at_the_same_instant)
{
    size = parse_number(arguments[0]);
    rounds = parse_number(arguments[1]);
    resizes = strcmp(arguments[2], "realloc") == 0;
    pthread_barrier_init(&meeting, NULL, 2);
    signal(SIGABRT, count_report);
    run_threads(2, race);
    tcalloc_check_heap();
}

static void free_and_survive(void)
{
    if (sigsetjmp(after_report, true) == 0)
        free(block);
}

static void *free_in_between(void *unused)
{
    for (meet(); block; meet()) {
        free_and_survive();
        meet();
    }
    return unused;
}

static void let_the_other_free(void)
{
    meet();
    meet();
}

/* The other thread's free comes after each instruction of this one's in turn. Argument: the size.
 */
SCENARIO(twice_at_each_step)
{
    size = parse_number(arguments[0]);
    pthread_barrier_init(&meeting, NULL, 2);
    signal(SIGABRT, count_report);
    pthread_t other = start_thread(free_in_between, NULL);

    for (rounds = 1;; rounds++) {
        free(opaque(malloc(size)));
        block = malloc(size);
        if (!stop_at_step(free_and_survive, rounds, let_the_other_free))
            break;
        CHECK(reports == rounds);
    }
    block = NULL;
    meet();
    join_thread(other);
    CHECK(rounds > 30);
    tcalloc_check_heap();
}
