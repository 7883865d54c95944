/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint case reuse-buffers, timed: in each step, as many written buffers are replaced as
 * are live. */
#include "cliffs/cliff.h"

static size_t live, min, max;

static unsigned char *create_written(size_t size, size_t tag)
{
    return memset(checked(malloc(size)), (unsigned char)tag, size);
}

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(live, sizeof *blocks));
    uint64_t random = 1;
    uint64_t sum = thread;
    for (size_t i = 0; i < live; i++)
        blocks[i] = create_written((min + max) / 2, i);
    for (size_t i = 0; i < steps * live; i++) {
        size_t slot = random_below(&random, live);
        sum += release(blocks[slot]);
        blocks[slot] = create_written(min + random_below(&random, max - min + 1), i);
    }
    sum += release_all(blocks, live);
    free(blocks);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    min = parameter("min");
    max = parameter("max");
    if (min > max || max > UINT32_MAX)
        die("cannot draw sizes from %zu to %zu", min, max);
    run_with_time_limit(worker);
}
