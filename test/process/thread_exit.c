/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads that allocate while they exit, or never run a destructor. None may strand its cache. */
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/scenario.h"

enum { THREADS = 1000 };

static pthread_key_t key;
static size_t first_round;

static void fill_cache(void)
{
    for (size_t size = 64; size <= 32 * KIB; size *= 2)
        chain_free(chain_allocate(size, 32 * KIB));
}

/* Each thread caches some 300 KiB, so stranded caches would add up to hundreds of MiB. */
static void run_many(thread_body *body)
{
    size_t before = resident_bytes();
    size_t in_use = bytes_in_use();

    for (int i = 0; i < THREADS; i++)
        run_in_thread(body, NULL);
    CHECK_AT_MOST(resident_bytes(), before + 16 * MIB);
    CHECK_AT_MOST(bytes_in_use(), in_use + 16 * KIB);
    tcalloc_check_heap();
}

static void destructor(void *value)
{
    size_t round = (size_t)value;

    if (round >= first_round)
        fill_cache();
    if (round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, (void *)(round + 1));
}

static void *arm_destructor(void *unused)
{
    if (first_round == 0)
        fill_cache();
    pthread_setspecific(key, (void *)1);
    return unused;
}

/* The argument is the round of key destructors that makes a thread's first call; 0 is before. */
SCENARIO(allocates_in_destructors)
{
    first_round = parse_number(arguments[0]);
    fill_cache();
    CHECK(pthread_key_create(&key, destructor) == 0);
    run_many(arm_destructor);
}

static void *vanish(void *unused)
{
    fill_cache();
    syscall(SYS_exit, 0);
    return unused;
}

SCENARIO(exits_without_destructors)
{
    run_many(vanish);
}

/* The C library frees this text after the last destructor. */
static void *leave_work_to_libc(void *unused)
{
    CHECK(strerror(123456) != NULL);
    return unused;
}

SCENARIO(libc_frees_last)
{
    run_many(leave_work_to_libc);
}

static void *just_fill_cache(void *unused)
{
    fill_cache();
    return unused;
}

SCENARIO(has_the_smallest_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, just_fill_cache, NULL) == 0);
    join_thread(thread);
}

static void *nap(void *unused)
{
    usleep(2000);
    return unused;
}

/*
 * Once glibc's cache of stacks is full, a detached thread frees an old one's memory after its
 * last destructor. The key that this sets is still set for the next thread on the same stack.
 */
SCENARIO(detached_threads_reuse_stacks)
{
    pthread_attr_t detached;

    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&detached, 8 * MIB);
    for (int i = 1; i <= 2000; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, &detached, nap, NULL) == 0);
        if (i % 20 == 0)
            usleep(5000);
    }
    tcalloc_check_heap();
}
