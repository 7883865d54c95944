/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps that the footprint cases share. */
#include "common/status.h"
#include "footprint/footprint.h"

#include <semaphore.h>
#include <stdatomic.h>

#define WAIT_SECONDS 3

typedef struct {
    void (*body)(size_t thread);
    atomic_size_t started;
    sem_t finished;
} crew;

static double waited;

static double status_mib(const char *field)
{
    long kib = status_kib(field);
    if (kib < 0)
        die("cannot read %s from /proc/self/status", field);
    return (double)kib / 1024;
}

double rss_mib(void)
{
    return status_mib("VmRSS:");
}

double peak_mib(void)
{
    return status_mib("VmHWM:");
}

void *written(size_t size)
{
    return memset(checked(malloc(size)), 0x5a, size);
}

void **hold(size_t count, size_t size)
{
    void **blocks = checked(malloc(count * sizeof *blocks));
    for (size_t i = 0; i < count; i++)
        blocks[i] = written(size);
    return blocks;
}

void drop(void **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(blocks[i]);
    free(blocks);
}

void light_work(void)
{
    uint64_t random = random_seed(1);
    double end = seconds_on(CLOCK_MONOTONIC) + WAIT_SECONDS;
    while (seconds_on(CLOCK_MONOTONIC) < end) {
        drop(hold(9, 32 + random_below(&random, 225)), 9);
        usleep(1000);
    }
    waited += WAIT_SECONDS;
}

void sleep_three_seconds(void)
{
    sleep(WAIT_SECONDS);
    waited += WAIT_SECONDS;
}

double seconds_waited(void)
{
    return waited;
}

static void *work_then_block(void *argument)
{
    crew *team = argument;
    team->body(atomic_fetch_add(&team->started, 1));
    sem_post(&team->finished);
    for (;;)
        pause();
    return NULL;
}

void run_and_park(size_t threads, void (*body)(size_t thread))
{
    static crew team;
    team.body = body;
    team.started = 0;
    sem_init(&team.finished, 0, 0);
    for (size_t i = 0; i < threads; i++)
        start_thread(work_then_block, &team, -1);
    for (size_t i = 0; i < threads; i++)
        while (sem_wait(&team.finished) != 0)
            continue;
}
