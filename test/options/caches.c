/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* tcalloc_thread_flush and the cache budget. */
#include <stdio.h>
#include <unistd.h>

#include "support/scenario.h"

enum { PARKED_THREADS = 32 };

static pthread_barrier_t parked;
static bool flush_first;

static void *fill_cache_and_park(void *unused)
{
    for (size_t size = 256; size <= 8 * KIB; size *= 2)
        for (int round = 0; round < 20; round++)
            chain_free(chain_allocate(size, 128 * KIB));
    if (flush_first)
        tcalloc_thread_flush();
    pthread_barrier_wait(&parked);
    pause();
    return unused;
}

/* Prints the KiB that a trim cannot take from sleeping threads. Argument: "flush" or "keep". */
SCENARIO(parked_caches)
{
    size_t before = resident_bytes();

    flush_first = strcmp(arguments[0], "flush") == 0;
    pthread_barrier_init(&parked, NULL, 2);
    for (int i = 0; i < PARKED_THREADS; i++) {
        start_thread(fill_cache_and_park, NULL);
        pthread_barrier_wait(&parked);
    }
    malloc_trim(0);
    size_t after = resident_bytes();
    printf("%zu\n", after > before ? (after - before) / KIB : 0);
}

SCENARIO(flush_is_harmless)
{
    tcalloc_thread_flush();
    void *block = filled_block(100, 3);
    tcalloc_thread_flush();
    tcalloc_thread_flush();
    chain_free(chain_allocate(100, MIB));
    CHECK(is_filled(block, 100, 3));
    tcalloc_check_heap();
}

enum { BATCH_BLOCKS = 600 };

static void *blocks[BATCH_BLOCKS];

static void *allocate_and_park(void *unused)
{
    for (size_t i = 0; i < BATCH_BLOCKS; i++)
        blocks[i] = filled_block(1000, 1);
    tcalloc_thread_flush();
    pthread_barrier_wait(&parked);
    pause();
    return unused;
}

/* Blocks that are on their way back to a sleeping thread are in nobody's cache. */
SCENARIO(trim_takes_blocks_in_transit)
{
    pthread_barrier_init(&parked, NULL, 2);
    start_thread(allocate_and_park, NULL);
    pthread_barrier_wait(&parked);
    for (size_t i = 0; i < BATCH_BLOCKS / 2; i++)
        free(blocks[i]);
    tcalloc_thread_flush();
    malloc_trim(0);
    CHECK(mallinfo2().fsmblks == 0);
}
