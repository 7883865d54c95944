/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What becomes of the caches of the threads that a fork leaves behind. */
#include <unistd.h>

#include "support/scenario.h"
#include "support/steps.h"

enum { WORKERS = 8, GENERATIONS = 20, BLOCKS = 512 };

static sem_t filled;

static void use_many_sizes(uint64_t *random)
{
    void *blocks[BLOCKS];

    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled_block(16 + random_below(random, (size_t)16 << i % 13), 1);
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
}

static void *fill_cache_and_sleep(void *seed)
{
    uint64_t random = (uintptr_t)seed;

    for (int round = 0; round < 4; round++)
        use_many_sizes(&random);
    sem_post(&filled);
    for (;;)
        pause();
    return NULL;
}

/* Only the child goes on, each time with new workers. */
SCENARIO(forks_in_generations)
{
    size_t first = 0;

    sem_init(&filled, 0, 0);
    for (size_t generation = 0; generation < GENERATIONS; generation++) {
        for (size_t i = 0; i < WORKERS; i++) {
            start_thread(fill_cache_and_sleep, (void *)(1 + i + generation * WORKERS));
            await_semaphore(&filled);
        }
        struct mallinfo2 info = mallinfo2();
        if (!generation)
            first = info.uordblks + info.fsmblks;
        CHECK_AT_MOST(info.uordblks, 64 * KIB);
        CHECK_AT_MOST(info.uordblks + info.fsmblks, 2 * first);
        pid_t child = fork_child();
        if (child) {
            await_child(child);
            _exit(0);
        }
    }
    tcalloc_thread_flush();
    malloc_trim(0);
    tcalloc_check_heap();
    CHECK(mallinfo2().fsmblks == 0);
}

static void *churn(void *seed)
{
    uint64_t random = (uintptr_t)seed;

    use_many_sizes(&random);
    sem_post(&filled);
    for (;;) {
        size_t size = random_below(&random, 2) ? 208 : 20000;
        void *first = malloc(size);
        free(opaque(malloc(size)));
        free(opaque(first));
    }
    return NULL;
}

/* Each fork finds the threads somewhere else in their calls. No block may come out twice. */
SCENARIO(forks_beside_busy_caches)
{
    static size_t *blocks[BLOCKS];
    const size_t threads = 3;

    sem_init(&filled, 0, 0);
    for (size_t i = 0; i < threads; i++) {
        start_thread(churn, (void *)(1 + i));
        await_semaphore(&filled);
    }
    for (int round = 0; round < 100; round++) {
        pid_t child = fork_child();
        if (child) {
            await_child(child);
            continue;
        }
        tcalloc_thread_flush();
        malloc_trim(0);
        tcalloc_check_heap();
        CHECK(mallinfo2().fsmblks == 0);
        CHECK_AT_MOST(bytes_in_use(), threads * 3 * 24 * KIB);
        for (size_t i = 0; i < BLOCKS; i++)
            *(blocks[i] = malloc(i % 2 ? 208 : 20000)) = i;
        for (size_t i = 0; i < BLOCKS; i++)
            CHECK(*blocks[i] == i);
        _exit(0);
    }
}
