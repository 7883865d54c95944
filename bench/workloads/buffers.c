/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 10: replace large buffers at random, writing every byte of each. */
#include "workloads/driver.h"

static size_table sizes;
static size_t live;

static unsigned char *create_written(size_t size, size_t step)
{
    return memset(checked(malloc(size)), (unsigned char)step, size);
}

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_written, thread, steps);
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
