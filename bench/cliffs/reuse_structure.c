/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint case reuse-structure, timed: each step builds the same structure and drops it. */
#include "cliffs/cliff.h"

#define SMALLEST 32
#define LARGEST 480

static size_t count;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(count, sizeof *blocks));
    uint64_t sum = 0;
    for (size_t step = 1; step <= steps; step++) {
        uint64_t random = random_seed(thread);
        for (size_t i = 0; i < count; i++) {
            size_t size = SMALLEST + random_below(&random, LARGEST - SMALLEST + 1);
            blocks[i] = memset(checked(malloc(size)), (unsigned char)step, size);
        }
        sum += release_all(blocks, count);
    }
    free(blocks);
    return sum;
}

void workload(void)
{
    count = parameter("size") / ((SMALLEST + LARGEST) / 2);
    run_with_time_limit(worker);
}
