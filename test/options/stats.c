/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small programs for the summary to describe. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "support/scenario.h"

enum { THREADS = 24, LOW_DESCRIPTORS = 1024 };

static pthread_barrier_t all_alive;

SCENARIO(hello)
{
    free(filled_block(100, 1));
    puts("hello");
}

static void *allocate_together(void *unused)
{
    void *small = chain_allocate(256, 64 * KIB);
    void *medium = chain_allocate(64 * KIB, 256 * KIB);

    pthread_barrier_wait(&all_alive);
    chain_free(small);
    chain_free(medium);
    return unused;
}

/* The optional argument goes to mallopt(M_ARENA_MAX). */
SCENARIO(threads)
{
    if (arguments[0])
        CHECK(mallopt(M_ARENA_MAX, (int)parse_number(arguments[0])) == 1);
    pthread_barrier_init(&all_alive, NULL, THREADS);
    run_threads(THREADS, allocate_together);
}

SCENARIO(forks)
{
    free(filled_block(100, 1));
    pid_t child = fork_child();
    if (child == 0)
        return;
    await_child(child);
    printf("%d %d\n", getpid(), child);
}

static void close_stderr(void)
{
    fclose(stderr);
}

SCENARIO(closes_stderr)
{
    free(filled_block(100, 1));
    atexit(close_stderr);
}

/* As a daemon does: whatever was open above stderr is now the program's own file. */
SCENARIO(reuses_descriptors)
{
    free(filled_block(100, 1));
    int file = open(arguments[0], O_WRONLY | O_CREAT, 0600);

    CHECK(file >= 0);
    for (int other = STDERR_FILENO + 1; other < LOW_DESCRIPTORS; other++)
        dup2(file, other);
}
