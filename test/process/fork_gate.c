/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fork waits for a thread that is changing the heap, but not for one in the program's code. */
#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

#include "support/scenario.h"
#include "support/steps.h"

#pragma weak tcalloc_set_report_handler

static void *fork_and_wait(void *unused)
{
    pid_t child = fork_child();

    if (child == 0)
        _exit(0);
    await_child(child);
    return unused;
}

static sem_t stopped, go_on, freed, forked;
static void *block;
static size_t stride, stops;
static bool finished;

static void free_block(void)
{
    free(block);
}

/* A fork that is rightly waiting for this thread never tells it to go on. */
static void let_the_fork_begin(void)
{
    struct timespec until;

    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 2000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_post(&stopped);
    sem_timedwait(&go_on, &until);
}

static void stop_at_each_step_of_free(void *unused)
{
    (void)unused;
    for (;; stops++) {
        block = malloc(5 * MIB); /* too large for any cache */
        if (!stop_at_step(free_block, 1 + stops * stride, let_the_fork_begin))
            break;
        sem_post(&freed);
        await_semaphore(&forked);
        sem_trywait(&go_on);
    }
    finished = true;
    sem_post(&stopped);
}

/* This runs after the allocator's handler. */
static void check_that_the_heap_rests(void)
{
    size_t before = bytes_in_use();

    sem_post(&go_on);
    await_semaphore(&freed);
    CHECK(bytes_in_use() == before);
}

/* The allocator's key is older, so its destructor has taken the cache away before this one runs. */
static void *work(void *without_cache)
{
    pthread_key_t key;

    free(opaque(malloc(5 * MIB)));
    CHECK(pthread_key_create(&key, stop_at_each_step_of_free) == 0);
    if (without_cache)
        pthread_setspecific(key, without_cache);
    else
        stop_at_each_step_of_free(NULL);
    return NULL;
}

/* Arguments: the steps from one stop to the next, and any word for a thread with no cache. */
SCENARIO(heap_rests_during_fork)
{
    void (**hook)(void) = dlsym(RTLD_DEFAULT, "in_last_handler");

    CHECK(hook && !sem_init(&stopped, 0, 0) && !sem_init(&go_on, 0, 0) && !sem_init(&freed, 0, 0) &&
          !sem_init(&forked, 0, 0));
    *hook = check_that_the_heap_rests;
    stride = parse_number(arguments[0]);
    pthread_t worker = start_thread(work, arguments[1]);
    for (await_semaphore(&stopped); !finished; await_semaphore(&stopped)) {
        fork_and_wait(NULL);
        sem_post(&forked);
    }
    join_thread(worker);
    CHECK(stops * stride > 100);
}

static volatile size_t reports;

static int wait_for_a_fork(const struct tcalloc_report *report)
{
    CHECK(report->fault == TCALLOC_WRITE_AFTER_FREE);
    run_in_thread(fork_and_wait, NULL);
    reports++;
    return 1;
}

/* The damage is found in the middle of the trim's work on the heap. */
SCENARIO(report_handler_waits_for_fork)
{
    char *stale = malloc(100);

    tcalloc_set_report_handler(wait_for_a_fork);
    free(opaque(stale));
    *(volatile char *)stale = 1;
    malloc_trim(0);
    CHECK(reports == 1);
    tcalloc_check_heap();
}
