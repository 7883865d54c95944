/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Forks again and again while other threads allocate. Argument: the number of forks. */
#include <stdatomic.h>
#include <unistd.h>

#include "support/scenario.h"

enum { THREADS = 8, SLOTS = 64, CHILD_BLOCKS = 16 };

/* A block holds its size, then a stamp. Whoever takes one out of a slot owns it. */
static size_t *_Atomic slots[SLOTS];
static atomic_bool stop;

static size_t *make_block(uint64_t *random)
{
    size_t size = random_size(random, 4, random_below(random, 8) ? 14 : 22);
    size_t *block = malloc(size);

    CHECK(block != NULL);
    block[0] = size;
    block[1] = random_next(random);
    stamp(block + 2, size - 16, block[1]);
    return block;
}

static void check_and_free(size_t *block)
{
    CHECK(!block || has_stamp(block + 2, block[0] - 16, SIZE_MAX, block[1]));
    free(block);
}

static void replace_blocks(uint64_t *random, int count)
{
    for (int i = 0; i < count; i++)
        check_and_free(atomic_exchange(&slots[random_below(random, SLOTS)], make_block(random)));
}

/* The naps leave the forking thread and its children a share of a small machine. */
static void *churn(void *index)
{
    uint64_t random = (size_t)index;

    while (!atomic_load(&stop)) {
        replace_blocks(&random, 50);
        usleep(500);
    }
    return NULL;
}

static void *churn_briefly(void *random)
{
    replace_blocks(random, CHILD_BLOCKS);
    return NULL;
}

/* A block handed out twice would spoil the stamp of an inherited one. */
static void live_as_child(uint64_t random, size_t number)
{
    replace_blocks(&random, CHILD_BLOCKS);
    if (number % 4 == 0)
        run_in_thread(churn_briefly, &random);
    if (number % 8 == 0) {
        pid_t grandchild = fork_child();
        if (grandchild != 0)
            await_child(grandchild);
        replace_blocks(&random, CHILD_BLOCKS);
    }
    for (size_t i = 0; i < SLOTS; i++)
        check_and_free(slots[i]);
    if (number % 16 == 0)
        tcalloc_check_heap();
    _exit(0);
}

SCENARIO(fork_storm)
{
    pthread_t threads[THREADS];
    uint64_t random = THREADS;

    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(churn, (void *)i);
    for (size_t i = 0; i < parse_number(arguments[0]); i++) {
        replace_blocks(&random, 1);
        pid_t child = fork_child();
        if (child == 0)
            live_as_child(random, i);
        await_child(child);
    }
    atomic_store(&stop, true);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    tcalloc_check_heap();
}
