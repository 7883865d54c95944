/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frees a block twice, with the block resting in a different place each time. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "misuse/release.h"

static void *freed_victim(char **arguments)
{
    void *block = victim(arguments);

    free(opaque(block));
    return block;
}

SCENARIO(twice_at_once)
{
    release(arguments, freed_victim(arguments));
}

/* Enough frees come between the two to overflow any bin. */
SCENARIO(twice_later)
{
    static void *others[2000];
    size_t size = parse_number(arguments[0]);
    size_t count = size <= KIB ? COUNT_OF(others) : size <= 2 * SMALL_MAX ? 300 : 2;
    void *block = victim(arguments);

    for (size_t i = 0; i < count; i++)
        others[i] = malloc(size);
    free(opaque(block));
    for (size_t i = 0; i < count; i++)
        free(others[i]);
    release(arguments, block);
}

SCENARIO(twice_after_flush)
{
    void *block = freed_victim(arguments);

    tcalloc_thread_flush();
    release(arguments, block);
}

SCENARIO(twice_after_trim)
{
    void *block = freed_victim(arguments);

    tcalloc_thread_flush();
    malloc_trim(0);
    release(arguments, block);
}

/* With no live neighbour, the trim gives the block's very pages back. */
SCENARIO(twice_after_purge)
{
    void *block = malloc(parse_number(arguments[0]));

    free(opaque(block));
    tcalloc_thread_flush();
    malloc_trim(0);
    release(arguments, block);
}

SCENARIO(twice_after_realloc_moved)
{
    void *block = victim(arguments);
    size_t size = parse_number(arguments[0]);

    CHECK(realloc(opaque(block), size * 4 + MIB) != block);
    release(arguments, block);
}

static pthread_barrier_t meeting;
static void *shared_block;

static void *free_and_stay(void *unused)
{
    pthread_barrier_wait(&meeting);
    free(shared_block);
    pthread_barrier_wait(&meeting);
    pause();
    return unused;
}

/* The thread starts first, since starting one allocates. */
SCENARIO(twice_from_two_threads)
{
    pthread_barrier_init(&meeting, NULL, 2);
    start_thread(free_and_stay, NULL);
    shared_block = victim(arguments);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    release(arguments, shared_block);
}

static void *allocate_and_free(void *arguments)
{
    return freed_victim(arguments);
}

SCENARIO(twice_after_thread_exit)
{
    release(arguments, run_in_thread(allocate_and_free, arguments));
}

static void print_abort_message(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): the signal comes from abort */
    const char *const *message = dlsym(RTLD_DEFAULT, "__abort_msg");

    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): the process is about to end */
    dprintf(STDOUT_FILENO, "%s", message && *message ? *message + sizeof(unsigned) : "none");
}

SCENARIO(twice_with_a_crash_collector)
{
    void *block = malloc(48);

    signal(SIGABRT, print_abort_message);
    free(opaque(block));
    free(block);
}

static void *allocate_by(const char *function, size_t size)
{
    void *block = NULL;

    if (strcmp(function, "posix_memalign") == 0)
        CHECK(posix_memalign(&block, 64, size) == 0);
    return strcmp(function, "calloc") == 0          ? calloc(1, size)
           : strcmp(function, "realloc") == 0       ? realloc(opaque(NULL), size)
           : strcmp(function, "aligned_alloc") == 0 ? aligned_alloc(64, size)
           : strcmp(function, "memalign") == 0      ? memalign(64, size)
           : strcmp(function, "valloc") == 0        ? valloc(size)
           : strcmp(function, "pvalloc") == 0       ? pvalloc(size)
                                                    : block;
}

SCENARIO(twice_after_allocating_by)
{
    void *block = allocate_by(arguments[0], parse_number(arguments[1]));

    free(opaque(block));
    free(block);
}
