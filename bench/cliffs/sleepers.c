/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thread makes and frees small blocks in rounds, beside many that sleep. */
#include "cliffs/bystanders.h"

static size_table sizes;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(live, sizeof *blocks));
    uint64_t sum = thread;
    for (size_t step = 0; step < steps; step++) {
        for (size_t i = 0; i < live; i++)
            blocks[i] = create_plain(size_at(&sizes, step * live + i), step);
        sum += release_all(blocks, live);
    }
    free(blocks);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    start_bystanders(parameter("sleepers"));
    run_timed_alone(worker);
}
