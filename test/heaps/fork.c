/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fork while another thread stands still at any instruction of a call on a user heap. */
#include "heaps/heaps.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static tcalloc_heap *heap;
static sem_t stopped, running;
static bool forked, finished;

/* It gives up in the end, since the fork waits for a thread that is inside the gate. */
static void stand_still(int signal)
{
    (void)signal;
    sem_post(&stopped);
    for (int ms = 0; ms < 10 && !__atomic_load_n(&forked, __ATOMIC_RELAXED); ms++)
        poll(NULL, 0, 1);
}

static void *churn(void *argument)
{
    static void *blocks[2000];
    uint64_t random = 1;
    for (size_t step = 0; !__atomic_load_n(&finished, __ATOMIC_RELAXED); step++) {
        void **slot = &blocks[random_below(&random, COUNT_OF(blocks))];
        free(*slot);
        *slot = tcalloc_heap_malloc(heap, random_size(&random, 4, step % 64 ? 11 : 16));
        if (step % 512 == 0 && __atomic_exchange_n(&forked, false, __ATOMIC_RELAXED))
            sem_post(&running);
    }
    return argument;
}

static void use_in_child(void)
{
    tcalloc_check_heap();
    for (size_t size = 16; size < 20000; size += size / 4)
        filled_in(heap, size, 1);
    tcalloc_check_heap();
    tcalloc_heap_reset(heap);
    CHECK(tcalloc_heap_live_bytes(heap) == 0);
    tcalloc_check_heap();
    _exit(0);
}

SCENARIO(forks_in_mid_call)
{
    heap = new_heap();
    CHECK(sem_init(&stopped, 0, 0) == 0 && sem_init(&running, 0, 0) == 0);
    signal(SIGUSR1, stand_still);
    pthread_t thread = start_thread(churn, NULL);
    for (size_t forks = parse_number(arguments[0]); forks; forks--) {
        CHECK(pthread_kill(thread, SIGUSR1) == 0 && sem_wait(&stopped) == 0);
        pid_t child = fork_child();
        if (!child)
            use_in_child();
        await_child(child);
        __atomic_store_n(&forked, true, __ATOMIC_RELAXED);
        CHECK(sem_wait(&running) == 0);
    }
    __atomic_store_n(&finished, true, __ATOMIC_RELAXED);
    join_thread(thread);
}
