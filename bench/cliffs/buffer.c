/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fill and free one very large buffer, round after round. The figure is the page faults in each
 * round from the fourth on. */
#include "workloads/driver.h"

#include <stdio.h>
#include <sys/resource.h>

#define LEARNING_ROUNDS 3

static size_t size;
static double faults_per_round;

static long faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static uint64_t fill_and_free(size_t rounds)
{
    uint64_t sum = 0;
    for (size_t round = 1; round <= rounds; round++)
        sum += release(memset(checked(malloc(size)), (unsigned char)round, size));
    return sum;
}

static uint64_t worker(size_t thread, size_t steps)
{
    uint64_t sum = thread + fill_and_free(LEARNING_ROUNDS);
    long before = faults();
    sum += fill_and_free(steps);
    faults_per_round = (double)(faults() - before) / (double)steps;
    return sum;
}

void workload(void)
{
    size = parameter("size");
    run_timed_alone(worker);
    printf("figure=%.3f\n", faults_per_round);
}
