/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replace blocks of one size, and ask for the usable size of each. */
#include "workloads/replace.h"

#include <malloc.h>

static size_table sizes;
static size_t live;

static unsigned char *create_and_measure(size_t size, size_t step)
{
    unsigned char *block = create_plain(size, step);
    if (malloc_usable_size(block) < size)
        die("a block of %zu bytes is too small", size);
    return block;
}

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_and_measure, thread, steps);
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("size"), parameter("size"));
    run_timed(parameter("threads"), worker);
}
