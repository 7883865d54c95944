/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 2: each thread replaces its blocks at random; a size's frequency falls with its
 * square. */
#include "workloads/driver.h"

static size_table sizes;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_plain, thread, steps);
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, INVERSE_SQUARE, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
