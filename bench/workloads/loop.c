/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 1: allocate one block, write to it and free it, again and again. */
#include "workloads/driver.h"

static size_t block_size;

static uint64_t worker(size_t thread, size_t steps)
{
    size_t size = block_size;
    uint64_t sum = thread;
    for (size_t step = 0; step < steps; step++)
        sum += release(create_plain(size, step));
    return sum;
}

void workload(void)
{
    block_size = parameter("size");
    run_timed(parameter("threads"), worker);
}
