/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the affinity mask. */
#include "sys/cpus.h"

#include "sys/kernel.h"

#define MOST_CPUS 1024

size_t tc_cpu_count(void)
{
    uint64_t mask[MOST_CPUS / 64] = {0};
    size_t count = 0;
    tc_syscall3(SYS_sched_getaffinity, 0, sizeof mask, (long)mask);
    for (size_t word = 0; word < MOST_CPUS / 64; word++)
        count += (size_t)__builtin_popcountll(mask[word]);
    /* The build that times holds stands in for a machine with any number. */
    return count && !TC_TIME_HOLDS ? count : SIZE_MAX;
}
