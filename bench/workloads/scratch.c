/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 11: false sharing. The main thread hands each worker one of several neighbouring small
 * blocks. The worker frees it, then allocates blocks of that size and writes hard to them. It is
 * slow if the allocator gives two threads parts of one cache line. */
#include "workloads/driver.h"

static unsigned char *gifts[MAX_THREADS];
static size_t block_size, writes;

static uint64_t worker(size_t thread, size_t steps)
{
    size_t count = writes;
    uint64_t sum = release(gifts[thread]);
    for (size_t step = 0; step < steps; step++) {
        unsigned char *block = create_plain(block_size, step);
        volatile unsigned char *counter = block;
        for (size_t i = 0; i < count; i++)
            *counter += 1;
        sum += release(block);
    }
    return sum;
}

void workload(void)
{
    size_t threads = parameter("threads");
    block_size = parameter("size");
    writes = parameter("writes");
    for (size_t i = 0; i < threads && i < MAX_THREADS; i++)
        gifts[i] = create_plain(block_size, i);
    run_timed(threads, worker);
}
