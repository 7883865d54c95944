/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 4: many threads replace medium blocks, each doubling of size as likely as another. */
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
    fill_sizes(&sizes, LOG_UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
