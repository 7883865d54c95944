/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Get one block from calloc, write the start of it, and free it, over and over. */
#include "cliffs/cliff.h"

static size_t size, written;

static uint64_t worker(size_t thread, size_t steps)
{
    uint64_t sum = thread;
    for (size_t step = 1; step <= steps; step++)
        sum += release(memset(checked(calloc(1, size)), (unsigned char)step, written));
    return sum;
}

void workload(void)
{
    size = parameter("size");
    written = parameter("written");
    if (written > size)
        die("cannot write %zu bytes of %zu", written, size);
    run_with_time_limit(worker);
}
