/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint cases of many threads. */
#include "footprint/footprint.h"

#include <limits.h>
#include <stdatomic.h>

#define TURN_THREADS 16
#define IDLE_THREADS 8
#define CACHE_THREADS 16
#define CACHE_REPLACEMENTS_PER_SLOT 32

static size_t bytes_each, block_count;
static void **shared_blocks;
static _Atomic(void *) *cache_slots;
static pthread_barrier_t all_threads;
static pthread_key_t churn_key;

static void make_blocks(size_t thread)
{
    (void)thread;
    for (size_t i = 0; i < block_count; i++)
        shared_blocks[i] = written(KIB);
}

static void free_blocks(size_t thread)
{
    (void)thread;
    for (size_t i = 0; i < block_count; i++)
        free(shared_blocks[i]);
}

static void take_turn(size_t thread)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_barrier_wait(&all_threads);
    pthread_mutex_lock(&turn);
    make_blocks(thread);
    weigh();
    shared_blocks[block_count - 1] = NULL; /* the block that this thread keeps */
    free_blocks(thread);
    pthread_mutex_unlock(&turn);
}

outcome case_turns(size_t scale)
{
    block_count = 64 * KIB * scale;
    shared_blocks = checked(malloc(block_count * sizeof *shared_blocks));
    pthread_barrier_init(&all_threads, NULL, TURN_THREADS);
    run_and_park(TURN_THREADS, take_turn);
    return memory_outcome(weigh_peak(), to_mib(block_count * (KIB + sizeof(void *))));
}

static void hold_together(size_t thread)
{
    size_t size = (size_t)200 << thread;
    void **blocks = hold(bytes_each / size, size);
    pthread_barrier_wait(&all_threads);
    drop(blocks, bytes_each / size);
}

outcome case_idle(size_t scale)
{
    bytes_each = 64 * MIB * scale;
    pthread_barrier_init(&all_threads, NULL, IDLE_THREADS);
    run_and_park(IDLE_THREADS, hold_together);
    sleep_three_seconds();
    return memory_outcome(weigh(), 0);
}

static void use_every_power_of_two(size_t thread)
{
    (void)thread;
    for (size_t size = 16; size <= 32 * KIB; size *= 2) {
        void *blocks[64];
        for (size_t i = 0; i < LENGTH(blocks); i++)
            blocks[i] = written(size);
        for (size_t i = 0; i < LENGTH(blocks); i++)
            free(blocks[i]);
    }
}

/* What stays resident once the threads have done their work, one after another, and sleep. */
static outcome left_by_sleepers(size_t threads, void (*work)(size_t thread))
{
    for (size_t i = 0; i < threads; i++)
        run_and_park(1, work);
    light_work();
    return memory_outcome(weigh(), 0);
}

outcome case_parked(size_t scale)
{
    return left_by_sleepers(500 * scale, use_every_power_of_two);
}

/* The same work from 2,000 threads, which do not wait for each other. */
outcome case_crowd(size_t scale)
{
    run_and_park(2000 * scale, use_every_power_of_two);
    light_work();
    return memory_outcome(weigh(), 0);
}

static void use_mixed_sizes(size_t thread)
{
    uint64_t random = random_seed(thread);
    for (int round = 0; round < 20; round++) {
        void *blocks[200];
        for (size_t i = 0; i < LENGTH(blocks); i++)
            blocks[i] = written(16 + random_below(&random, 16 * KIB - 15));
        for (size_t i = 0; i < LENGTH(blocks); i++)
            free(blocks[i]);
    }
}

outcome case_sleepers(size_t scale)
{
    return left_by_sleepers(128 * scale, use_mixed_sizes);
}

outcome case_stranded(size_t scale)
{
    block_count = 250000 * scale;
    shared_blocks = checked(malloc(block_count * sizeof *shared_blocks));
    run_and_park(1, make_blocks);
    weigh();
    run_and_park(1, free_blocks);
    run_and_park(1, make_blocks);
    return memory_outcome(weigh_peak(), to_mib(block_count * (KIB + sizeof(void *))));
}

static void replace_cached(size_t thread)
{
    uint64_t random = random_seed(thread);
    pthread_barrier_wait(&all_threads);
    for (size_t i = 0; i < block_count * CACHE_REPLACEMENTS_PER_SLOT / CACHE_THREADS; i++) {
        void *block = written(4 * KIB + random_below(&random, 28 * KIB + 1));
        free(atomic_exchange(&cache_slots[random_below(&random, block_count)], block));
    }
}

outcome case_cache(size_t scale)
{
    block_count = 14000 * scale;
    cache_slots = checked(calloc(block_count, sizeof *cache_slots));
    pthread_barrier_init(&all_threads, NULL, CACHE_THREADS);
    run_and_park(CACHE_THREADS, replace_cached);
    return memory_outcome(weigh_peak(), to_mib(block_count * 18 * KIB));
}

/* The key's value is a block that counts the rounds. Setting it again asks for another round. */
static void allocate_in_destructor(void *value)
{
    int round = *(int *)value + 1;
    free(value);
    drop(hold(8, (size_t)64 << round), 8);
    if (round < PTHREAD_DESTRUCTOR_ITERATIONS) {
        int *next = written(sizeof *next);
        *next = round;
        pthread_setspecific(churn_key, next);
    }
}

static void *short_thread(void *unused)
{
    pthread_setspecific(churn_key, checked(calloc(1, sizeof(int))));
    return unused;
}

outcome case_churn(size_t scale)
{
    /* After a first allocation, so that this destructor runs after the allocator's own. */
    free(written(1));
    if (pthread_key_create(&churn_key, allocate_in_destructor) != 0)
        die("cannot create a key");
    for (size_t i = 0; i < 20000 * scale; i++)
        pthread_join(start_thread(short_thread, NULL, -1), NULL);
    return memory_outcome(weigh(), 0);
}
