/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * More threads than arenas trade blocks of every tier, and are stalled inside the allocator.
 * The process must start on one CPU, so that all the arenas share two spaces.
 */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "support/scenario.h"
#include "support/stall.h"

#pragma weak tcalloc_get_arenas
#pragma weak tcalloc_get_stats

enum { THREADS = 24, GENERATIONS = 2, SLOTS = 512, RUN = 48, SPACES = 2, CHILD_STEPS = 50 };

/* Whoever takes a block out of a slot owns it. */
struct block {
    size_t size;
    uint64_t tag;
    char stamped[];
};

static struct block *_Atomic slots[SLOTS];
static size_t seed, steps, limit;
static atomic_size_t refusals;
static pthread_barrier_t all_started;

static size_t any_size(uint64_t *random)
{
    size_t roll = random_below(random, 256);

    if (roll == 0)
        return MEDIUM_MAX + random_size(random, 12, 22);
    return roll < 96 ? random_size(random, 14, roll < 16 ? 23 : 19) : random_size(random, 4, 14);
}

/* Only a limit excuses a failure. Clears errno for the next call. */
static bool was_granted(const void *block)
{
    CHECK(block || (limit && errno == ENOMEM));
    refusals += !block;
    errno = 0;
    return block != NULL;
}

static struct block *stamped(struct block *block, size_t size, uint64_t *random)
{
    *block = (struct block){size, random_next(random)};
    stamp(block->stamped, size - sizeof *block, block->tag);
    return block;
}

static bool is_intact(const struct block *block, size_t length)
{
    return has_stamp(block->stamped, block->size - sizeof *block, length - sizeof *block,
                     block->tag);
}

static struct block *make(size_t size, uint64_t *random)
{
    size_t way = random_below(random, 8);
    char *block = way == 0   ? calloc(1, size)
                  : way == 1 ? memalign((size_t)16 << random_below(random, 14), size)
                             : malloc(size);

    if (!was_granted(block))
        return NULL;
    CHECK(way != 0 || (is_filled(block, size < 4 * KIB ? size : 4 * KIB, 0) && !block[size - 1]));
    return stamped((struct block *)block, size, random);
}

static void discard(struct block *block)
{
    CHECK(!block || is_intact(block, block->size));
    free(block);
    CHECK(errno == 0);
}

static struct block *resize(struct block *block, size_t size, uint64_t *random)
{
    struct block *resized = realloc(block, size);

    if (!was_granted(resized))
        return block;
    CHECK(!block || is_intact(resized, size));
    return stamped(resized, size, random);
}

/* Runs of one small size fill the bins, so that batches go home to other arenas. */
static void trade(uint64_t *random)
{
    size_t slot = random_below(random, SLOTS - RUN + 1);
    size_t size = any_size(random);
    size_t roll = random_below(random, 16);

    errno = 0;
    if (roll < 3) {
        struct block *block = resize(atomic_exchange(&slots[slot], NULL), size, random);
        discard(atomic_exchange(&slots[slot], block));
        return;
    }
    for (size_t i = 0; i < (roll == 3 && size <= SMALL_MAX ? RUN : 1); i++)
        discard(atomic_exchange(&slots[slot + i], make(size, random)));
}

static void empty_the_slots(void)
{
    errno = 0;
    for (size_t i = 0; i < SLOTS; i++)
        discard(atomic_exchange(&slots[i], NULL));
    tcalloc_check_heap();
}

static void fork_and_trade(uint64_t random)
{
    pid_t child = fork_child();

    if (child != 0) {
        await_child(child);
        return;
    }
    for (int i = 0; i < CHILD_STEPS; i++)
        trade(&random);
    empty_the_slots();
    _exit(0);
}

static void *work(void *index)
{
    uint64_t random = seed << 16 | (size_t)index;

    stalls_begin();
    free(filled_block(1, 0));
    pthread_barrier_wait(&all_started);
    for (size_t i = 0; i < steps; i++) {
        size_t roll = random_below(&random, 2048);

        stall_soon(&random);
        trade(&random);
        if (roll == 0)
            fork_and_trade(random);
        else if (roll == 1)
            tcalloc_check_heap();
        else if (roll < 5)
            malloc_trim(0);
        else if (roll < 12)
            tcalloc_thread_flush();
    }
    stalls_end();
    return NULL;
}

/* A shared space must be counted once. Returns the arenas in use. */
static size_t check_the_arenas_add_up(void)
{
    struct tcalloc_arena_stats arenas[THREADS];
    struct tcalloc_stats all;
    size_t count = tcalloc_get_arenas(arenas, THREADS, sizeof *arenas);
    size_t mapped = 0;
    size_t spaces = 0;
    size_t threads = 0;

    tcalloc_get_stats(&all, sizeof all);
    for (size_t i = 0; i < count; i++) {
        mapped += arenas[i].mapped;
        spaces += arenas[i].mapped != 0;
        threads += arenas[i].threads;
    }
    CHECK(mapped == all.mapped && threads == all.threads);
    CHECK(all.mapped == all.live + all.cached + all.slab_free + all.dirty + all.clean);
    CHECK_AT_MOST(spaces, SPACES);
    return count;
}

static void run_crowd(char **arguments)
{
    size_t in_use = bytes_in_use();

    seed = parse_number(arguments[0]);
    steps = parse_number(arguments[1]);
    limit = parse_number(arguments[3]);
    CHECK(pthread_barrier_init(&all_started, NULL, THREADS) == 0);
    for (int i = 0; i < GENERATIONS; i++, seed++) {
        run_threads(THREADS, work);
        CHECK(check_the_arenas_add_up() == parse_number(arguments[2]));
    }
    empty_the_slots();
    CHECK_AT_MOST(bytes_in_use(), in_use + 32 * KIB);
    if (limit) {
        CHECK(refusals > 0);
        CHECK(opaque(malloc(limit - 2 * MIB)) != NULL);
        CHECK(opaque(malloc(3 * MIB)) == NULL);
    }
}

/* Arguments: the seed, each thread's steps, the arenas to expect, and the limit or 0. */
SCENARIO(crowd_on_one_cpu)
{
    run_crowd(arguments);
}

SCENARIO(crowd_spreads_to_every_cpu)
{
    cpu_set_t every_cpu;

    memset(&every_cpu, 0xff, sizeof every_cpu);
    CHECK(sched_setaffinity(0, sizeof every_cpu, &every_cpu) == 0);
    run_crowd(arguments);
}
