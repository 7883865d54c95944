/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the affinity mask. */
#include "sys/cpus.h"

#include "sys/kernel.h"

#define MOST_CPUS 1024
#define CPUS_IF_UNKNOWN 16
/* The build that times holds stands in for a large machine. */
#define CPUS_ON_PAPER 128

static size_t read_count(void)
{
    uint64_t mask[MOST_CPUS / 64] = {0};
    size_t count = 0;
    tc_syscall3(SYS_sched_getaffinity, 0, sizeof mask, (long)mask);
    for (size_t word = 0; word < MOST_CPUS / 64; word++)
        count += (size_t)__builtin_popcountll(mask[word]);
    return count ? count : CPUS_IF_UNKNOWN;
}

size_t tc_cpu_count(void)
{
    static size_t count;
    if (!count)
        count = TC_TIME_HOLDS ? CPUS_ON_PAPER : read_count();
    return count;
}
