/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Allocate one large block, write its first byte, and free it, over and over. */
#include "cliffs/cliff.h"

static size_t size;

static uint64_t worker(size_t thread, size_t steps)
{
    uint64_t sum = thread;
    for (size_t step = 1; step <= steps; step++)
        sum += release(touch_ends(malloc(size), 1, step));
    return sum;
}

void workload(void)
{
    size = parameter("size");
    run_with_time_limit(worker);
}
