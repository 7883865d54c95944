/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Closes and opens the gate as a fork does, for as long as a program's threads run: a race
 * detector cannot follow a real fork. Link with --wrap=run_threads.
 */
#include <stdatomic.h>
#include <unistd.h>

#include "block/calls.h"
#include "cache/threads.h"
#include "support/check.h"
#include "support/process.h"
#include "support/random.h"

/* Long enough for threads to lose patience, and turn to the side heap. */
enum { MOST_MICROSECONDS = 12000 };

static atomic_bool stop;
static atomic_size_t closings;

void run_program_threads(size_t count, thread_body *body) __asm__("__real_run_threads");
void run_with_closers(size_t count, thread_body *body) __asm__("__wrap_run_threads");

static void *close_and_open(void *seed)
{
    uint64_t random = (uintptr_t)seed;

    while (!atomic_load(&stop)) {
        tc_gate_close(NULL);
        tc_threads_await_outside();
        usleep((unsigned)random_below(&random, MOST_MICROSECONDS));
        tc_blocks_end_fork();
        atomic_fetch_add(&closings, 1);
        usleep((unsigned)random_below(&random, 2 * MOST_MICROSECONDS));
    }
    return NULL;
}

void run_with_closers(size_t count, thread_body *body)
{
    pthread_t closers[] = {start_thread(close_and_open, (void *)1),
                           start_thread(close_and_open, (void *)2)};

    run_program_threads(count, body);
    atomic_store(&stop, true);
    join_thread(closers[0]);
    join_thread(closers[1]);
    CHECK(atomic_load(&closings) > COUNT_OF(closers));
}
