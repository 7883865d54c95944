/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread that fills its cache and sleeps, while the main thread takes the blocks back. */
#include <signal.h>
#include <unistd.h>

#include "recast/weak.h"
#include "support/scenario.h"

/* No other part of the process uses these classes. */
enum { SMALL = 208, MEDIUM = 20000, BLOCKS = 8 };
/* Longer than a cache must be idle to be closed, and closed to be emptied. */
enum { QUIET_MICROSECONDS = 40000 };

static pthread_barrier_t barrier;

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static size_t cached_blocks(void)
{
    return class_of_size(SMALL).cached_blocks + class_of_size(MEDIUM).cached_blocks;
}

/* A cache grows when it misses what it has let go, so this takes some rounds. */
static void fill_cache(void)
{
    char *blocks[2 * BLOCKS];

    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = filled_block(i < BLOCKS ? SMALL : MEDIUM, (int)i);
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            CHECK(is_filled(blocks[i], i < BLOCKS ? SMALL : MEDIUM, (int)i));
            free(blocks[i]);
        }
    }
    CHECK(class_of_size(SMALL).cached_blocks > 0 && class_of_size(MEDIUM).cached_blocks > 0);
    tcalloc_check_heap();
}

static void check_that_all_is_back(void)
{
    tcalloc_thread_flush();
    tcalloc_check_heap();
    CHECK(cached_blocks() == 0);
    CHECK(class_of_size(SMALL).live_blocks == 0 && class_of_size(MEDIUM).live_blocks == 0);
}

/* The child gets the blocks that other threads have cached, too. */
static void fork_and_work(void)
{
    pid_t child = fork_child();

    if (child == 0) {
        fill_cache();
        malloc_trim(0);
        check_that_all_is_back();
        _exit(0);
    }
    await_child(child);
}

static void *fill_and_sleep(void *then)
{
    fill_cache();
    meet();
    meet();
    if (strcmp(then, "forks") == 0)
        fork_and_work();
    if (strcmp(then, "exits") != 0)
        fill_cache();
    return NULL;
}

static pthread_t start_sleeper(thread_body *body, void *argument)
{
    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0);
    pthread_t sleeper = start_thread(body, argument);
    meet();
    return sleeper;
}

/* The first closes an idle cache, and the second empties it. */
static void wait_and_trim(void)
{
    usleep(QUIET_MICROSECONDS);
    malloc_trim(0);
}

/* usage: sleeps closed|taken works|exits|forks|is_forked_over */
SCENARIO(sleeps)
{
    pthread_t sleeper = start_sleeper(fill_and_sleep, arguments[1]);
    size_t cached = cached_blocks();

    wait_and_trim();
    CHECK(cached_blocks() == cached);
    if (strcmp(arguments[0], "taken") == 0) {
        wait_and_trim();
        check_that_all_is_back();
    }
    if (strcmp(arguments[1], "is_forked_over") == 0)
        fork_and_work();
    meet();
    join_thread(sleeper);
    check_that_all_is_back();
}

SCENARIO(is_taken_by_upkeep)
{
    pthread_t sleeper = start_sleeper(fill_and_sleep, "works");

    for (int calls = 0; cached_blocks(); calls++) {
        CHECK(calls < 10000);
        free(filled_block(16, 0));
        usleep(1000);
    }
    check_that_all_is_back();
    meet();
    join_thread(sleeper);
    check_that_all_is_back();
}

static void *free_twice_and_sleep(void *unused)
{
    char *neighbour = malloc(SMALL);
    char *block = malloc(SMALL);

    free(opaque(block));
    memset(opaque(block), 0, SMALL);
    free(opaque(block));
    meet();
    meet();
    free(neighbour);
    return unused;
}

/* As a crash reporter might. */
static void read_statistics_and_exit(int number)
{
    (void)number;
    cached_blocks();
    _exit(0);
}

SCENARIO(takes_back_a_block_that_was_freed_twice)
{
    struct sigaction once = {.sa_handler = read_statistics_and_exit, .sa_flags = SA_RESETHAND};

    start_sleeper(free_twice_and_sleep, NULL);
    CHECK(sigaction(SIGABRT, &once, NULL) == 0);
    wait_and_trim();
    wait_and_trim();
    CHECK(!"the double free was found");
}
