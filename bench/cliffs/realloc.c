/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resize medium blocks to unrelated sizes, and write to every page of the result. */
#include "workloads/driver.h"

static size_table sizes;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(live, sizeof *blocks));
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    for (size_t step = 0; step < steps; step++) {
        size_t slot = random_below(&random, live);
        size_t size = size_at(&sizes, step);
        unsigned char *block = checked(realloc(blocks[slot], size));
        if (blocks[slot] != NULL)
            sum += block[0];
        blocks[slot] = touch_pages(block, size, step);
    }
    sum += release_all(blocks, live);
    free(blocks);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
