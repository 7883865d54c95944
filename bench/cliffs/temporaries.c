/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Time the rounds of large temporaries. */
#include "common/temporaries.h"

#include "cliffs/cliff.h"

static size_t min, max;

static uint64_t worker(size_t thread, size_t steps)
{
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    for (size_t step = 0; step < steps; step++)
        sum += round_of_temporaries(temporary_size(&random, min, max), NULL);
    return sum;
}

void workload(void)
{
    min = parameter("min");
    max = parameter("max");
    if (min > max || max > UINT32_MAX)
        die("cannot draw sizes from %zu to %zu", min, max);
    run_with_time_limit(worker);
}
