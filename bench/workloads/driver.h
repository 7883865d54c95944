/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame of a workload: its NAME=VALUE parameters, its pinned threads and its timing. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 4096

/* One thread's work. It returns a checksum of the bytes that it read back from its blocks. */
typedef uint64_t worker_fn(size_t thread, size_t steps);

/* Each workload defines this: read the parameters, then call run_timed() once. */
void workload(void);

/* The value of a required parameter. */
size_t parameter(const char *name);

/* Share the parameter "steps" among the threads, time them and print the result. The threads
 * exist and are pinned before the clock starts. A lone worker runs on the main thread. */
void run_timed(size_t threads, worker_fn *worker);
/* The same for a worker that cannot run on several threads. */
void run_timed_alone(worker_fn *worker);

/* Free a block that touch_ends() or touch_pages() tagged, if any, and return its tag. */
static inline uint64_t release(unsigned char *block)
{
    if (block == NULL)
        return 0;
    uint64_t tag = block[0];
    free(block);
    return tag;
}

static inline uint64_t release_all(unsigned char **blocks, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += release(blocks[i]);
    return sum;
}

static inline unsigned char *create_plain(size_t size, size_t step)
{
    return touch_ends(malloc(size), size, step);
}

#endif
