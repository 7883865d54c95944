/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A library that allocates under a lock of its own, which its fork handlers take. */
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void *allocate_for_ever(void *unused)
{
    for (;;) {
        lock();
        free(malloc(1 << 20));
        unlock();
        sched_yield();
    }
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    if (pthread_atfork(lock, unlock, unlock) != 0 ||
        pthread_create(&thread, NULL, allocate_for_ever, NULL) != 0)
        abort();
}
