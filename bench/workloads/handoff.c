/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 8: even threads produce messages and odd threads consume and free them. */
#include "workloads/handoff.h"

#define MAX_PAIRS 128

static ring rings[MAX_PAIRS];
static size_table sizes;

/* A step is one message, and two threads work on it. */
static uint64_t worker(size_t thread, size_t steps)
{
    if (thread % 2 == 1)
        return consume(&rings[thread / 2], 2 * steps / BATCH);
    produce(&rings[thread / 2], 2 * steps / BATCH, &sizes);
    return 0;
}

void workload(void)
{
    size_t threads = parameter("threads");
    if (threads % 2 != 0 || threads / 2 > MAX_PAIRS)
        die("threads must be even and at most %d", 2 * MAX_PAIRS);
    fill_sizes(&sizes, INVERSE_SQUARE, parameter("min"), parameter("max"));
    run_timed(threads, worker);
}
