/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 9: a server whose threads exit and pass their blocks on. Each connection is served by
 * one generation of threads after another; all exist beforehand and sleep until their turn. */
#include "workloads/replace.h"

#include <semaphore.h>

static size_table sizes;
static size_t live, connections, threads;
static unsigned char **sessions;
static sem_t turns[MAX_THREADS];

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = sessions + thread % connections * live;
    while (sem_wait(&turns[thread]) != 0)
        continue;
    uint64_t sum = replace_among(blocks, live, &sizes, create_plain, thread, steps);
    if (thread + connections >= threads)
        return sum + release_all(blocks, live);
    sem_post(&turns[thread + connections]);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    connections = parameter("threads");
    threads = connections * parameter("generations");
    sessions = checked(calloc(connections * live, sizeof *sessions));
    for (size_t i = 0; i < MAX_THREADS; i++)
        sem_init(&turns[i], 0, i < connections);
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    run_timed(threads, worker);
    free(sessions);
}
