/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thread replaces blocks of many sizes, beside many threads that have only just gone to sleep.
 */
#include "cliffs/bystanders.h"
#include "workloads/replace.h"

static size_table sizes;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_plain, thread, steps);
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    start_bystanders(parameter("sleepers"));
    run_timed_alone(worker);
}
