/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls that are made while the dynamic linker's locks are held by threads that wait for ours. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/scenario.h"
#include "support/steps.h"

#pragma weak tcalloc_set_option
#pragma weak tcalloc_check_leaks

static pthread_mutex_t program_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t started;
static long opener;

static int wait_in_callback(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    sem_post(&started);
    pthread_mutex_lock(&program_lock);
    pthread_mutex_unlock(&program_lock);
    return 1;
}

static void *iterate(void *unused)
{
    dl_iterate_phdr(wait_in_callback, NULL);
    return unused;
}

static void *open_plugin(void *path)
{
    opener = syscall(SYS_gettid);
    sem_post(&started);
    CHECK(dlopen(path, RTLD_NOW) != NULL);
    return NULL;
}

static pthread_t hold_up(thread_body *body, void *argument)
{
    pthread_t thread = start_thread(body, argument);

    await_semaphore(&started);
    return thread;
}

/* Leaves a thread in dl_iterate_phdr until the program's lock is dropped. */
static pthread_t hold_up_iteration(void)
{
    sem_init(&started, 0, 0);
    pthread_mutex_lock(&program_lock);
    return hold_up(iterate, NULL);
}

/* dlopen then waits for that thread, with the linker's other locks held. */
static pthread_t hold_up_dlopen(char *plugin)
{
    char path[64], call[16] = "";
    pthread_t thread = hold_up(open_plugin, plugin);

    snprintf(path, sizeof path, "/proc/self/task/%ld/syscall", opener);
    while (strtol(call, NULL, 10) != SYS_futex) {
        FILE *file = fopen(path, "r");
        CHECK(file && fgets(call, sizeof call, file) && fclose(file) == 0);
    }
    return thread;
}

static void allocate_in_every_tier(void)
{
    for (int i = 0; i < 3000; i++)
        free(filled_block(i % 100 ? 48 : 100000, 1));
}

/* usage: sets_option_under_lock SETTING [PLUGIN]. Prints the result. */
SCENARIO(sets_option_under_lock)
{
    pthread_t iterating = hold_up_iteration();
    pthread_t opening = arguments[1] ? hold_up_dlopen(arguments[1]) : 0;

    printf("%d\n", tcalloc_set_option(arguments[0]));
    allocate_in_every_tier();
    pthread_mutex_unlock(&program_lock);
    join_thread(iterating);
    if (opening)
        join_thread(opening);
}

__attribute__((noinline)) static void *lose_a_block(void *unused)
{
    filled_block(777, 1);
    return unused;
}

/* usage: sets_option_in_child SETTING */
SCENARIO(sets_option_in_child)
{
    pthread_t iterating = hold_up_iteration();
    pid_t child = fork_child();

    if (child == 0) {
        CHECK(tcalloc_set_option(arguments[0]) == 0);
        allocate_in_every_tier();
        for (int i = 0; i < 10; i++)
            lose_a_block(NULL);
        exit(0);
    }
    await_child(child);
    pthread_mutex_unlock(&program_lock);
    join_thread(iterating);
}

/* libc's dlopen does not wait for a callback if it has nothing to load. */
SCENARIO(opens_loaded_library_under_lock)
{
    pthread_t iterating = hold_up_iteration();

    CHECK(dlopen("libc.so.6", RTLD_NOW) != NULL);
    pthread_mutex_unlock(&program_lock);
    join_thread(iterating);
#ifdef RTLD_DEEPBIND
    CHECK(dlopen("libc.so.6", RTLD_NOW | RTLD_DEEPBIND) != NULL);
    hold_up_iteration();
    CHECK(dlopen("libc.so.6", RTLD_NOW | RTLD_DEEPBIND) != NULL);
#endif
}

SCENARIO(frees_twice_under_lock)
{
    void *block = malloc(48);

    hold_up_iteration();
    free(opaque(block));
    free(opaque(block));
}

/* The block's only pointer is in a register, or on the stack, of a thread that never sleeps. */
static void *spin_with_block(void *unused)
{
    for (void *block = malloc(555); sem_post(&started) == 0;) {
        for (;;)
            block = opaque(block);
    }
    return unused;
}

SCENARIO(loses_a_block_beside_a_running_thread)
{
    sem_init(&started, 0, 0);
    hold_up(spin_with_block, NULL);
    run_in_thread(lose_a_block, NULL);
    printf("%zu\n", tcalloc_check_leaks());
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void *start_threads_for_ever(void *unused)
{
    for (;;)
        run_threads(8, do_nothing);
    return unused;
}

SCENARIO(checks_for_leaks_while_threads_end)
{
    start_thread(start_threads_for_ever, NULL);
    for (int i = 0; i < 600; i++)
        CHECK(tcalloc_check_leaks() == 0);
}
