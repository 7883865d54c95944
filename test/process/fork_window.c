/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What other threads can do while a fork is under way. The fork's last handler, from
 * last_handler.so, waits for a mutex until its holder has done the scenario's work.
 */
#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "support/scenario.h"

#pragma weak tcalloc_heap_walk

enum { MOST_BLOCKS = 64 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t holding, forking;

static void wait_for_the_holder(void)
{
    sem_post(&forking);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static size_t warm_size = 1;

static void *hold_and_work(void *work)
{
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < 10; i++)
        free(filled_block(warm_size, 0));
    free(filled_block(1, 0));
    sem_post(&holding);
    while (sem_wait(&forking) != 0)
        continue;
    ((void (*)(void))work)();
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void (*last_handler)(void) = wait_for_the_holder;

/* `afterwards` runs in both processes. */
static void fork_around(void (*work)(void), void (*afterwards)(void))
{
    void (**hook)(void) = dlsym(RTLD_DEFAULT, "in_last_handler");

    CHECK(hook && sem_init(&holding, 0, 0) == 0 && sem_init(&forking, 0, 0) == 0);
    *hook = last_handler;
    pthread_t holder = start_thread(hold_and_work, (void *)work);
    while (sem_wait(&holding) != 0)
        continue;
    pid_t child = fork_child();
    tcalloc_check_heap();
    afterwards();
    tcalloc_check_heap();
    if (child == 0)
        _exit(0);
    await_child(child);
    join_thread(holder);
}

static void nothing(void)
{
}

static struct {
    void *start;
    size_t size;
} blocks[MOST_BLOCKS];

static void keep(size_t slot, void *start, size_t size)
{
    CHECK(slot < MOST_BLOCKS && start && malloc_usable_size(start) >= size);
    stamp(start, size, slot);
    blocks[slot].start = start;
    blocks[slot].size = size;
}

static void check_and_free_all(void)
{
    for (size_t slot = 0; slot < MOST_BLOCKS; slot++) {
        CHECK(!blocks[slot].start ||
              has_stamp(blocks[slot].start, blocks[slot].size, SIZE_MAX, slot));
        free(blocks[slot].start);
        blocks[slot].start = NULL;
    }
}

static void *allocate_in_every_tier(void *unused)
{
    size_t slot = 0;

    check_and_free_all();
    errno = 0;
    for (size_t size = 40; size <= 40 * MIB; size *= 4) {
        keep(slot++, malloc(size), size);
        free_sized(filled_block(size, 1), size);
        void *zeroed = calloc(1, size);
        CHECK(zeroed && is_filled(zeroed, size, 0));
        keep(slot, zeroed, size);
        void *grown = realloc(zeroed, 2 * size);
        CHECK(grown && has_stamp(grown, size, SIZE_MAX, slot));
        keep(slot++, grown, 2 * size);
        keep(slot, memalign(64 * KIB, size), size);
        CHECK(is_aligned(blocks[slot++].start, 64 * KIB));
    }
    CHECK(errno == 0);
    return unused;
}

/* Blocks from before the fork are freed, and so are those of a thread that lives inside it. */
static void replace_every_block(void)
{
    allocate_in_every_tier(NULL);
    run_in_thread(allocate_in_every_tier, NULL);
}

SCENARIO(every_tier_during_fork)
{
    size_t before = bytes_in_use();

    for (int round = 0; round < 3; round++) {
        allocate_in_every_tier(NULL);
        fork_around(replace_every_block, check_and_free_all);
    }
    CHECK_AT_MOST(bytes_in_use(), before + 64 * KIB);
}

static atomic_bool handler_is_over;

static void start_the_holder(void)
{
    handler_is_over = false;
    sem_post(&forking);
    usleep(1000);
    handler_is_over = true;
}

/* It stops in time: after the fork, glibc reads its list with no lock, and it must not move then.
 */
static void register_handlers(void)
{
    for (int i = 0; i < 5000 && !handler_is_over; i++)
        CHECK(pthread_atfork(nothing, nothing, nothing) == 0);
}

/* glibc grows its list of handlers under a lock that fork takes again after each handler. */
SCENARIO(new_handlers_during_fork)
{
    last_handler = start_the_holder;
    for (int round = 0; round < 3; round++)
        fork_around(register_handlers, nothing);
}

static int find_first_block(const struct tcalloc_block *block, void *found)
{
    return *(bool *)found = block->address == blocks[0].start;
}

static void inspect_and_trim(void)
{
    bool found = false;

    keep(0, malloc(MIB), MIB);
    keep(1, malloc(3000), 3000);
    CHECK(tcalloc_heap_walk(find_first_block, &found) == 0 && found);
    CHECK(mallinfo2().arena > 0 && mallopt(M_MMAP_THRESHOLD, 32 * MIB) == 1);
    tcalloc_check_heap();
    tcalloc_thread_flush();
    malloc_trim(0);
}

SCENARIO(other_calls_during_fork)
{
    fork_around(inspect_and_trim, check_and_free_all);
}

/* Each round is more than a thread's cache holds. */
static void churn(void)
{
    size_t before = resident_bytes();

    for (int round = 0; round < 50; round++) {
        for (size_t size = 48; size <= MIB; size *= 8)
            chain_free(chain_allocate(size, 2 * MIB));
    }
    CHECK_AT_MOST(resident_bytes(), before + 12 * MIB);
}

SCENARIO(long_fork_reuses_memory)
{
    fork_around(churn, nothing);
}

static void *chain;

static void free_the_chain(void)
{
    chain_free(chain);
}

SCENARIO(much_is_freed_during_fork)
{
    size_t before = resident_bytes();

    chain = chain_allocate(1000, 96 * MIB);
    fork_around(free_the_chain, nothing);
    CHECK_AT_MOST(resident_bytes(), before + 44 * MIB);
}

static void free_twice(void)
{
    if (!blocks[0].start)
        blocks[0].start = malloc(blocks[0].size);
    free(opaque(blocks[0].start));
    free(blocks[0].start);
}

/* Arguments: the size, and whether the block is "old" or made during the fork. */
SCENARIO(double_free_during_fork)
{
    blocks[0].size = parse_number(arguments[0]);
    if (strcmp(arguments[1], "old") == 0)
        blocks[0].start = malloc(blocks[0].size);
    fork_around(free_twice, nothing);
}

static void *free_once(void *unused)
{
    free(blocks[0].start);
    return unused;
}

/* If the second free went to the cache, the block would be live again when the first is made. */
static void free_twice_and_reuse(void)
{
    run_in_thread(free_once, NULL);
    keep(1, malloc(warm_size), warm_size);
    free_once(NULL);
    keep(2, malloc(warm_size), warm_size);
}

SCENARIO(double_free_and_reuse_during_fork)
{
    warm_size = 20000;
    blocks[0].start = malloc(warm_size);
    fork_around(free_twice_and_reuse, nothing);
}

static void pass_the_limit(void)
{
    errno = 0;
    CHECK(malloc(64 * MIB) == NULL && errno == ENOMEM);
    keep(0, malloc(MIB), MIB);
}

SCENARIO(limit_holds_during_fork)
{
    fork_around(pass_the_limit, check_and_free_all);
}

static atomic_bool chain_is_freed;

static void wait_for_the_frees(void)
{
    sem_post(&forking);
    while (!chain_is_freed)
        usleep(1000);
    usleep(10000);
}

static void replace_the_chain(void)
{
    chain_free(chain);
    chain_is_freed = true;
    free(filled_block(24 * MIB, 1));
}

/* For limit=32m. The frees are put off, so the request can only be met after the fork. */
SCENARIO(shortage_outwaits_fork)
{
    last_handler = wait_for_the_frees;
    for (int round = 0; round < 5; round++) {
        chain = chain_allocate(20000, 24 * MIB);
        chain_is_freed = false;
        fork_around(replace_the_chain, nothing);
    }
}

__attribute__((noinline)) static void free_first_block(void)
{
    free(blocks[0].start);
    __asm__ volatile(""); /* no tail call, so that the report shows this function */
}

static void write_to_first_block(void)
{
    *(volatile char *)blocks[0].start = 1;
}

SCENARIO(stale_write_after_fork)
{
    blocks[0].start = malloc(100);
    fork_around(free_first_block, write_to_first_block);
}
