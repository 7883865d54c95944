/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame of a cliff that could take some allocator an hour. */
#ifndef BENCH_CLIFF_H
#define BENCH_CLIFF_H

#include "workloads/driver.h"

#include <unistd.h>

#define CLIFF_SECONDS 60

/* The harness takes death by SIGALRM to mean "at least this slow". */
static inline void run_with_time_limit(worker_fn *worker)
{
    alarm(CLIFF_SECONDS);
    run_timed_alone(worker);
}

#endif
