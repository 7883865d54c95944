/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Call malloc_trim after each round of small blocks. As many other blocks stay throughout, of all
 * the same sizes, and scattered among those of the first round. */
#include "workloads/driver.h"

#include <malloc.h>

static size_table sizes;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **kept = checked(calloc(live, sizeof *kept));
    unsigned char **passing = checked(calloc(live, sizeof *passing));
    uint64_t sum = thread;
    size_t serial = 0;
    for (size_t step = 0; step < steps; step++) {
        for (size_t i = 0; i < live; i++) {
            if (step == 0)
                kept[i] = create_plain(size_at(&sizes, serial++), i);
            passing[i] = create_plain(size_at(&sizes, serial++), step);
        }
        sum += release_all(passing, live);
        malloc_trim(0);
    }
    sum += release_all(kept, live);
    free(passing);
    free(kept);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
