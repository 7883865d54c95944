/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 12, second half: replace blocks aligned for vectors, cache lines and pages. */
#include "workloads/driver.h"

static size_table sizes;
static size_t live;

static unsigned char *create_aligned(size_t size, size_t step)
{
    static const size_t alignments[] = {32, 64, 64, 32, 128, 64, 256, 4096};
    size_t alignment = alignments[step % LENGTH(alignments)];
    void *block;
    if (posix_memalign(&block, alignment, size) != 0)
        die("no block of %zu bytes aligned to %zu", size, alignment);
    return touch_ends(block, size, step);
}

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_aligned, thread, steps);
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, LOG_UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
