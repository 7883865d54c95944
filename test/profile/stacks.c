/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program with ever new stacks, as one with a JIT has. */
#include "profile/api.h"

#include <signal.h>
#include <unistd.h>

#define FRAME __attribute__((noinline)) static
#define LEVELS 20
#define BLOCK_SIZE 1000

/* Each value of `path` gives another stack. */
/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME void branch(size_t path, size_t levels)
{
    if (!levels) {
        free(opaque(malloc(BLOCK_SIZE)));
    } else if (path % 2) {
        branch(path / 2, levels - 1);
        opaque_size(1);
    } else {
        branch(opaque_size(path / 2), levels - 1);
    }
}

FRAME void *keep_one(void)
{
    return opaque(malloc(3 * BLOCK_SIZE));
}

FRAME void churn_early(void)
{
    for (size_t i = 0; i < 100; i++)
        free(opaque(malloc(BLOCK_SIZE)));
}

/* Argument: the number of stacks. */
SCENARIO(ever_new_stacks)
{
    size_t before = resident_bytes();

    keep_one();
    churn_early();
    for (size_t path = parse_number(arguments[0]); path--;)
        branch(path, LEVELS);
    CHECK_AT_MOST(resident_bytes(), before + 12 * MIB);
}

static size_t paths_taken;

static void *branch_for_ever(void *unused)
{
    while (opaque_size(1))
        branch(__atomic_fetch_add(&paths_taken, 1, __ATOMIC_RELAXED), LEVELS);
    return unused;
}

/* Argument: the prefix. Forks too, since the child must not inherit a lock that is held. */
SCENARIO(signal_among_new_stacks)
{
    pthread_t threads[] = {start_thread(branch_for_ever, NULL),
                           start_thread(branch_for_ever, NULL)};

    while (__atomic_load_n(&paths_taken, __ATOMIC_RELAXED) < 20000)
        usleep(1000);
    for (size_t i = 0; i < 6; i++) {
        pthread_kill(threads[i % 2], SIGUSR2);
        await_profile(arguments[0], getpid(), i);
    }
    for (size_t i = 0; i < 50; i++) {
        pid_t child = fork_child();
        if (!child)
            _exit(keep_one() == NULL);
        await_child(child);
    }
    _exit(0);
}
