/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Forks beside a thread that reads the whole heap, and so nearly always holds every lock. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

#include "support/scenario.h"

enum { FORKS = 20 };

static atomic_bool stop;
static void *old_block;

static void *read_the_heap(void *unused)
{
    while (!atomic_load(&stop)) {
        tcalloc_check_heap();
        usleep(50); /* the locks are not fair */
    }
    return unused;
}

/* The hooks are those of last_handler.so. */
static void set_hook(const char *name, void (*function)(void))
{
    void (**hook)(void) = dlsym(RTLD_DEFAULT, name);

    CHECK(hook != NULL);
    *hook = function;
}

static void fork_beside_reader(int forks)
{
    old_block = filled_block(100, 1);
    pthread_t reader = start_thread(read_the_heap, NULL);

    for (int i = 0; i < forks; i++) {
        pid_t child = fork_child();
        tcalloc_check_heap();
        if (child == 0)
            _exit(0);
        await_child(child);
    }
    atomic_store(&stop, true);
    join_thread(reader);
    free(old_block);
}

static void let_the_reader_start(void)
{
    usleep(300);
}

static void *allocate(void *unused)
{
    free(filled_block(MIB, 2));
    return unused;
}

/* In debug mode the free comes from a new stack, which must be stored. */
static void free_and_allocate(void)
{
    alarm(20);
    free(old_block);
    run_in_thread(allocate, NULL);
}

SCENARIO(first_handler_after_reader)
{
    set_hook("in_last_handler", let_the_reader_start);
    set_hook("in_first_child_handler", free_and_allocate);
    fork_beside_reader(FORKS);
}

/* POSIX forbids this, but it works on glibc and programs do it. */
static void allocate_in_vfork_child(void)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0) {
        allocate(NULL);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    await_child(child);
}

static pthread_barrier_t barrier;

static void *vfork_when_told(void *unused)
{
    allocate(NULL);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < FORKS; i++) {
        let_the_reader_start();
        allocate_in_vfork_child();
    }
    pthread_barrier_wait(&barrier);
    return unused;
}

static void wait_for_the_vforks(void)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

SCENARIO(vfork_during_fork)
{
    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0);
    pthread_t thread = start_thread(vfork_when_told, NULL);
    pthread_barrier_wait(&barrier);
    set_hook("in_last_handler", wait_for_the_vforks);
    fork_beside_reader(1);
    join_thread(thread);
}
