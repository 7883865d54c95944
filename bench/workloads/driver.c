/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* main() of every workload. */
#include "workloads/driver.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#define MAX_PARAMETERS 16

typedef struct {
    pthread_t thread;
    uint64_t checksum;
} worker_record;

static char **parameters;
static bool parameter_read[MAX_PARAMETERS];
static worker_record workers[MAX_THREADS];
static worker_fn *work;
static size_t steps_each;
static pthread_barrier_t ready, go;

size_t parameter(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; parameters[i] != NULL; i++) {
        if (strncmp(parameters[i], name, length) == 0 && parameters[i][length] == '=') {
            parameter_read[i] = true;
            return parse_count(parameters[i] + length + 1);
        }
    }
    die("%s=N is missing; 'bench/run list' shows the parameters", name);
}

static void *worker_main(void *argument)
{
    worker_record *self = argument;
    pthread_barrier_wait(&ready);
    pthread_barrier_wait(&go);
    self->checksum = work((size_t)(self - workers), steps_each);
    return NULL;
}

static void start_workers(size_t threads)
{
    pthread_barrier_init(&ready, NULL, (unsigned)threads + 1);
    pthread_barrier_init(&go, NULL, (unsigned)threads + 1);
    for (size_t i = 0; i < threads; i++)
        workers[i].thread = start_thread(worker_main, &workers[i], cpu_for(i));
    pthread_barrier_wait(&ready);
}

static uint64_t release_and_join_workers(size_t threads)
{
    uint64_t checksum = 0;
    pthread_barrier_wait(&go);
    for (size_t i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        checksum = checksum * 31 + workers[i].checksum;
    }
    return checksum;
}

void run_timed(size_t threads, worker_fn *worker)
{
    if (threads > MAX_THREADS)
        die("at most %d threads", MAX_THREADS);
    work = worker;
    steps_each = parameter("steps") / threads;
    for (size_t i = 0; parameters[i] != NULL; i++)
        if (!parameter_read[i])
            die("unknown parameter '%s'", parameters[i]);

    if (threads == 1)
        pin_this_thread(cpu_for(0));
    else
        start_workers(threads);
    double cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    double wall = seconds_on(CLOCK_MONOTONIC);
    uint64_t checksum = threads == 1 ? worker(0, steps_each) : release_and_join_workers(threads);
    wall = seconds_on(CLOCK_MONOTONIC) - wall;
    cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    printf("seconds=%.9f\ncpu_seconds=%.9f\nchecksum=%" PRIx64 "\n", wall, cpu, checksum);
}

void run_timed_alone(worker_fn *worker)
{
    if (parameter("threads") != 1)
        die("threads must be 1");
    run_timed(1, worker);
}

int main(int argc, char **argv)
{
    if (argc > MAX_PARAMETERS)
        die("too many parameters");
    parameters = argv + 1;
    workload();
    return 0;
}
