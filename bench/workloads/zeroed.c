/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 12, first half: replace blocks from calloc, which are read and then written sparsely. */
#include "workloads/driver.h"

static size_table sizes;
static size_t live;

static unsigned char *create_zeroed(size_t size, size_t step)
{
    unsigned char *block = checked(calloc(1, size));
    return touch_pages(block, size, step + block[0] + block[size / 2] + block[size - 1]);
}

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_zeroed, thread, steps);
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, INVERSE_SQUARE, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
