/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 3: a game loads shaders. Each step passes through several staging buffers, which stay
 * in flight for a while, and leaves one long-lived block of an odd size among them. */
#include "workloads/driver.h"

static size_table staging_sizes, kept_sizes;
static size_t in_flight, stages;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **kept = checked(calloc(steps, sizeof *kept));
    unsigned char **staging = checked(calloc(in_flight, sizeof *staging));
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    for (size_t step = 0; step < steps; step++) {
        for (size_t stage = step * stages; stage < (step + 1) * stages; stage++) {
            size_t slot = random_below(&random, in_flight);
            sum += release(staging[slot]);
            staging[slot] = create_plain(size_at(&staging_sizes, stage), stage);
        }
        size_t size = size_at(&kept_sizes, step) | 1;
        kept[step] = touch_pages(malloc(size), size, step);
    }
    sum += release_all(staging, in_flight) + release_all(kept, steps);
    free(staging);
    free(kept);
    return sum;
}

void workload(void)
{
    in_flight = parameter("live");
    stages = parameter("stages");
    fill_sizes(&staging_sizes, LOG_UNIFORM, parameter("min"), parameter("max"));
    fill_sizes(&kept_sizes, INVERSE_SQUARE, parameter("kept_min"), parameter("kept_max"));
    run_timed(parameter("threads"), worker);
}
