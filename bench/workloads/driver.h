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

/* Allocate a block and tag it. */
typedef unsigned char *create_fn(size_t size, size_t step);

static inline unsigned char *create_plain(size_t size, size_t step)
{
    return touch_ends(malloc(size), size, step);
}

/* Replace blocks at random. Always inlined, so that the loop makes no indirect call. */
__attribute__((always_inline)) static inline uint64_t
replace_among(unsigned char **blocks, size_t count, const size_table *table, create_fn *create,
              size_t thread, size_t steps)
{
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    size_t first = random_below(&random, SIZE_COUNT);
    for (size_t step = first; step < first + steps; step++) {
        size_t slot = random_below(&random, count);
        sum += release(blocks[slot]);
        blocks[slot] = create(size_at(table, step), step);
    }
    return sum;
}

/* The same, in a set of blocks that starts empty and is freed at the end. */
__attribute__((always_inline)) static inline uint64_t
replace_own(size_t count, const size_table *table, create_fn *create, size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(count, sizeof *blocks));
    uint64_t sum = replace_among(blocks, count, table, create, thread, steps);
    sum += release_all(blocks, count);
    free(blocks);
    return sum;
}

#endif
