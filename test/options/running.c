/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Options that change while the program runs. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "options/options.h"

#pragma weak tcalloc_serial_now

void set_option(const char *setting)
{
    CHECK(tcalloc_set_option(setting) == 0);
}

struct tcalloc_stats read_stats(void)
{
    struct tcalloc_stats stats;

    CHECK(tcalloc_get_stats(&stats, sizeof stats) == sizeof stats);
    return stats;
}

static bool can_allocate(size_t size)
{
    void *block = malloc(size);

    free(block);
    return block != NULL;
}

/* Prints each result, and then whether 32 and 96 MiB can be had. */
SCENARIO(set)
{
    for (; *arguments; arguments++) {
        errno = EDOM;
        int error = tcalloc_set_option(*arguments);
        CHECK(errno == EDOM);
        printf("%s ", !error            ? "ok"
                      : error == ENOENT ? "ENOENT"
                      : error == EINVAL ? "EINVAL"
                      : error == EPERM  ? "EPERM"
                      : error == ENOMEM ? "ENOMEM"
                                        : "other");
    }
    printf("%d", can_allocate(32 * MIB));
    printf("%d\n", can_allocate(96 * MIB));
}

SCENARIO(limit_moves_both_ways)
{
    void *held = chain_allocate(KIB, 16 * MIB);

    CHECK(tcalloc_set_option("limit=8m") == 0 && !can_allocate(4 * MIB));
    CHECK(tcalloc_set_option("limit=32m") == 0 && can_allocate(4 * MIB) && !can_allocate(24 * MIB));
    CHECK(tcalloc_set_option("limit=0") == 0 && can_allocate(64 * MIB));
    chain_free(held);
}

SCENARIO(strategy_applies_at_once)
{
    /* Rounds make the cap grow, which the last strategy must forget. */
    for (int round = 0; round < 3; round++)
        chain_free(chain_allocate(512 * KIB, 32 * MIB));
    set_option("strategy=speed");
    chain_free(chain_allocate(512 * KIB, 32 * MIB));
    CHECK_AT_MOST(30 * MIB, read_stats().dirty);
    set_option("strategy=memory");
    CHECK_AT_MOST(read_stats().dirty, MIB);
}

static bool makes_debug_blocks(void)
{
    size_t before = tcalloc_serial_now();

    free(filled_block(100, 1));
    return tcalloc_serial_now() > before;
}

SCENARIO(debug_goes_on_and_off)
{
    set_option("debug=0");
    void *plain = filled_block(100, 1);
    CHECK(!makes_debug_blocks());
    set_option("debug");
    CHECK(makes_debug_blocks());
    char *checked = filled_block(100, 1);
    free(plain);
    set_option("debug=off");
    CHECK(!makes_debug_blocks());
    checked[opaque_size(100)] = 1;
    free(checked);
}

SCENARIO(leaks_imply_debug)
{
    CHECK(!makes_debug_blocks());
    set_option("leak_exit_code=9");
    CHECK(makes_debug_blocks());
    for (int i = 0; i < 10; i++)
        filled_block(100, 1);
}

SCENARIO(guards_go_on_and_off)
{
    set_option("guard=1");
    char *guarded = filled_block(64, 1);
    CHECK(read_stats().guarded == 1);
    set_option("guard=0");
    /* The profile keeps the sampler running. */
    set_option("profile_active=1");
    void *plain = chain_allocate(64, MIB);
    CHECK(read_stats().guarded == 1 && read_stats().unguarded == 0);
    chain_free(plain);
    guarded[opaque_size(64)] = 1;
}

void await_threads(size_t count)
{
    while (proc_number("/proc/self/status", "Threads", 10) != count)
        usleep(1000);
}

SCENARIO(purge_thread_goes_on_and_off)
{
    for (int round = 0; round < 3; round++) {
        set_option("purge_thread=1");
        set_option("purge_thread=1");
        CHECK_AT_MOST(2, proc_number("/proc/self/status", "Threads", 10));
        await_threads(2);
        set_option("purge_thread=0");
        await_threads(1);
    }
    set_option("strategy=memory");
    set_option("purge_thread=1");
    free(filled_block(512 * KIB, 1));
    while (read_stats().dirty)
        usleep(10 * 1000);
}

SCENARIO(failure_to_start_changes_nothing)
{
    struct rlimit limit;

    free(filled_block(64, 1));
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max}) == 0);
    CHECK(tcalloc_set_option("purge_thread=1") == EAGAIN);
    CHECK(tcalloc_set_option("guard=1") == ENOMEM);
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    void *block = filled_block(64, 1);
    CHECK(read_stats().guarded == 0 && read_stats().unguarded == 0);
    free(block);
    set_option("purge_thread=1");
    await_threads(2);
    set_option("guard=1");
    block = filled_block(64, 1);
    CHECK(read_stats().guarded == 1);
    free(block);
}

static const char *const SETTINGS[] = {
    "strategy=speed",   "strategy=memory",   "limit=4g",     "limit=0",       "purge_thread=1",
    "purge_thread=0",   "debug=1",           "debug=0",      "guard=7",       "guard=0",
    "cache_budget=0",   "cache_budget=9m",   "quarantine=0", "quarantine=1m", "fill=0",
    "fill=1",           "fill_free=1",       "fill_free=2",  "stack_depth=0", "stack_depth=9",
    "guard_side=after", "guard_side=before", "huge_pages=0", "huge_pages=1",  "soft_limit=1m",
    "soft_limit=0",     "check_every=500",   "check_every=0"};

static atomic_bool forks_are_over;

static void set_and_allocate(size_t *turn, void **held)
{
    set_option(SETTINGS[++*turn * 11 % COUNT_OF(SETTINGS)]);
    chain_free(*held);
    *held = chain_allocate((size_t)16 << *turn % 13, 2 * KIB);
}

static void *keep_setting(void *first_turn)
{
    size_t turn = (size_t)first_turn;
    void *held = NULL;

    while (!forks_are_over)
        set_and_allocate(&turn, &held);
    chain_free(held);
    return NULL;
}

SCENARIO(threads_set_options_beside_forks)
{
    pthread_t threads[] = {start_thread(keep_setting, (void *)0),
                           start_thread(keep_setting, (void *)5)};

    for (size_t turn = 0; turn < 25; turn++) {
        pid_t child = fork_child();
        if (child == 0) {
            void *held = NULL;
            for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
                set_and_allocate(&turn, &held);
            tcalloc_check_heap();
            _exit(0);
        }
        await_child(child);
    }
    forks_are_over = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
    tcalloc_check_heap();
    set_option("purge_thread=0");
    await_threads(1);
}
