/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sum large arrays in step. If all start at the same offset in a page, they fight for one set of
 * the cache. The figure is their time over that of arrays that are staggered by hand. */
#include "workloads/driver.h"

#include <math.h>
#include <stdio.h>

#define ARRAYS 24
#define CACHE_LINE 64

static size_t length;
static double as_given_seconds = INFINITY, staggered_seconds = INFINITY;

static uint64_t *filled(void *block, size_t tag)
{
    uint64_t *array = checked(block);
    for (size_t i = 0; i < length; i++)
        array[i] = tag + i;
    return array;
}

/* Only the quickest pass counts, since a disturbance can only add time. */
__attribute__((noinline)) static uint64_t sum_in_step(uint64_t *const *arrays, double *quickest)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    uint64_t sum = 0;
    for (size_t i = 0; i < length; i++)
        for (size_t array = 0; array < ARRAYS; array++)
            sum += arrays[array][i];
    *quickest = fmin(*quickest, seconds_on(CLOCK_MONOTONIC) - start);
    return sum;
}

static uint64_t worker(size_t thread, size_t steps)
{
    size_t size = length * sizeof(uint64_t);
    uint64_t *as_given[ARRAYS], *staggered[ARRAYS];
    char *roomy[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        as_given[i] = filled(malloc(size), i);
    for (size_t i = 0; i < ARRAYS; i++) {
        roomy[i] = checked(malloc(size + PAGE_STRIDE));
        size_t skip = (i * 2 * CACHE_LINE - (uintptr_t)roomy[i]) % PAGE_STRIDE;
        staggered[i] = filled(roomy[i] + skip, i);
    }
    uint64_t sum = thread;
    for (size_t step = 0; step < steps; step++)
        sum +=
            sum_in_step(as_given, &as_given_seconds) + sum_in_step(staggered, &staggered_seconds);
    for (size_t i = 0; i < ARRAYS; i++) {
        free(as_given[i]);
        free(roomy[i]);
    }
    return sum;
}

void workload(void)
{
    length = parameter("size") / sizeof(uint64_t);
    run_timed_alone(worker);
    printf("figure=%.3f\n", as_given_seconds / staggered_seconds);
}
