/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps that the footprint cases share. */
#include "footprint/footprint.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define WAIT_SECONDS 3

typedef struct {
    void (*body)(size_t thread);
    atomic_size_t started;
    sem_t finished;
} crew;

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
    leave_out(WAIT_SECONDS);
}

void sleep_three_seconds(void)
{
    sleep(WAIT_SECONDS);
    leave_out(WAIT_SECONDS);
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
