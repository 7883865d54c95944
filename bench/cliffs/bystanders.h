/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads that have used the allocator, and then sleep until the process ends. */
#ifndef BENCH_BYSTANDERS_H
#define BENCH_BYSTANDERS_H

#include "workloads/driver.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static void *use_and_sleep(void *asleep)
{
    for (size_t size = 16; size <= KIB; size *= 2)
        release(create_plain(size, size));
    sem_post(asleep);
    for (;;)
        pause();
    return NULL;
}

static inline void start_bystanders(size_t count)
{
    static sem_t asleep;
    pthread_attr_t attributes;
    pthread_t thread;
    sem_init(&asleep, 0, 0);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * KIB);
    for (size_t i = 0; i < count; i++) {
        if (pthread_create(&thread, &attributes, use_and_sleep, &asleep) != 0)
            die("cannot start %zu threads", count);
        while (sem_wait(&asleep) != 0)
            continue;
    }
}

#endif
