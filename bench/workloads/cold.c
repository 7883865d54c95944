/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 14: free, in random order, a heap much larger than the processor's caches. Only the
 * frees are timed, and the program does not touch a block just before it frees it. */
#include "workloads/driver.h"

static size_table sizes;
static unsigned char **blocks;
static uint64_t tags;

static uint64_t worker(size_t thread, size_t steps)
{
    for (size_t i = thread * steps; i < (thread + 1) * steps; i++)
        free(blocks[i]);
    return tags;
}

void workload(void)
{
    size_t count = parameter("steps");
    uint64_t random = random_seed(0);
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    blocks = checked(calloc(count, sizeof *blocks));
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(&random, i + 1);
        blocks[i] = blocks[other];
        blocks[other] = create_plain(size_at(&sizes, i), i);
    }
    for (size_t i = 0; i < count; i++)
        tags += blocks[i][0];
    run_timed(parameter("threads"), worker);
    free(blocks);
}
