/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the workloads that replace blocks at random share. */
#ifndef BENCH_REPLACE_H
#define BENCH_REPLACE_H

#include "workloads/driver.h"

/* Allocate a block and tag it. */
typedef unsigned char *create_fn(size_t size, size_t step);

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

/* A whole workload: each thread replaces its "live" blocks, of sizes from "min" to "max". */
#define REPLACING_WORKLOAD(shape, create)                              \
    static size_table sizes;                                           \
    static size_t live;                                                \
                                                                       \
    static uint64_t worker(size_t thread, size_t steps)                \
    {                                                                  \
        return replace_own(live, &sizes, create, thread, steps);       \
    }                                                                  \
                                                                       \
    void workload(void)                                                \
    {                                                                  \
        live = parameter("live");                                      \
        fill_sizes(&sizes, shape, parameter("min"), parameter("max")); \
        run_timed(parameter("threads"), worker);                       \
    }

#endif
