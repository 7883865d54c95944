/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A child has a thread for each pair of places in a fast path. Its parent single-steps each thread
 * to the first place, where its cache is closed, and on to the second, where that is emptied.
 *
 * usage: is_stopped_in malloc|free
 */
#include <dlfcn.h>
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recast/weak.h"
#include "support/scenario.h"

enum { PLACES = 32, THREADS = PLACES * (PLACES + 1) / 2 };
enum { SIZE = 208, BLOCKS = 6, QUIET_MICROSECONDS = 40000, STATUS_NO_PTRACE = 3 };

static bool in_malloc;
static pthread_barrier_t barrier;
static int to_child[2], to_parent[2];

static void tell(const int ends[2])
{
    CHECK(write(ends[1], "", 1) == 1);
}

static void await(const int ends[2])
{
    CHECK(read(ends[0], &(char){0}, 1) == 1);
}

/* Each holder of a doubled block writes where it keeps it, so one of them finds the other's. */
static void hold(char **place, char *block)
{
    CHECK(block != NULL);
    *place = block;
    *(char ***)block = place;
}

static void let_go(char **place)
{
    CHECK(*(char ***)*place == place);
    free(*place);
}

static void *work(void *unused)
{
    char *blocks[2 * BLOCKS];

    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i <= BLOCKS; i++)
        blocks[i] = malloc(SIZE);
    for (size_t i = 1; i <= BLOCKS; i++)
        free(blocks[i]);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(STATUS_NO_PTRACE);
    raise(SIGUSR1);
    if (in_malloc)
        hold(&blocks[1], malloc(SIZE));
    free(blocks[0]);

    for (size_t i = in_malloc ? 2 : 1; i < COUNT_OF(blocks); i++)
        hold(&blocks[i], malloc(SIZE));
    pthread_barrier_wait(&barrier);
    for (size_t i = 1; i < COUNT_OF(blocks); i++)
        let_go(&blocks[i]);
    return unused;
}

static void trim_when_told(void)
{
    await(to_child);
    usleep(QUIET_MICROSECONDS);
    tcalloc_thread_flush();
    malloc_trim(0);
}

static void run_child(void)
{
    static char *blocks[THREADS * 32];
    static pthread_t threads[THREADS];
    pthread_attr_t small_stack;

    free(malloc(SIZE)); /* so that neither is first bound while it is traced */
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS + 1) == 0);
    CHECK(pthread_attr_init(&small_stack) == 0 &&
          pthread_attr_setstacksize(&small_stack, 256 * KIB) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], &small_stack, work, NULL) == 0);
    pthread_barrier_wait(&barrier);

    trim_when_told();
    size_t cached = class_of_size(SIZE).cached_blocks;
    tell(to_parent);
    trim_when_told();
    CHECK(class_of_size(SIZE).cached_blocks < cached);
    /* A bin whose `head` a call has written since the closing takes one more visit. */
    usleep(QUIET_MICROSECONDS);
    tcalloc_thread_flush();
    malloc_trim(0);
    CHECK(class_of_size(SIZE).cached_blocks == 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        hold(&blocks[i], malloc(SIZE));
    tell(to_parent);

    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        let_go(&blocks[i]);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    tcalloc_thread_flush();
    malloc_trim(0);
    tcalloc_check_heap();
    CHECK(class_of_size(SIZE).slabs == 0);
}

struct traced {
    pid_t id;
    char *next; /* instruction */
    size_t second_steps;
};

static void step(struct traced *thread)
{
    struct user_regs_struct registers;
    struct iovec buffer = {&registers, sizeof registers};
    int status;

    CHECK(ptrace(PTRACE_SINGLESTEP, thread->id, NULL, NULL) == 0);
    CHECK(waitpid(thread->id, &status, __WALL) == thread->id && WIFSTOPPED(status) &&
          WSTOPSIG(status) == SIGTRAP);
    CHECK(ptrace(PTRACE_GETREGSET, thread->id, (void *)NT_PRSTATUS, &buffer) == 0);
#ifdef __x86_64__
    thread->next = (char *)registers.rip;
#else
    thread->next = (char *)registers.pc;
#endif
}

/* The child is a fork of this process, so its code lies where ours does. */
static Dl_info symbol_at(void *address)
{
    Dl_info info = {0};

    dladdr(address, &info);
    return info;
}

/* It stops on leaving the function, since a slow path may take a lock that the child needs. */
static void step_within(struct traced *thread, const char *function, size_t steps)
{
    for (; steps && symbol_at(thread->next).dli_saddr == function; steps--)
        step(thread);
}

static void await_stop(struct traced *thread)
{
    int status;

    thread->id = waitpid(-1, &status, __WALL);
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NO_PTRACE)
        skip_test("ptrace is not allowed");
    CHECK(thread->id > 0 && WIFSTOPPED(status) && WSTOPSIG(status) == SIGUSR1);
}

SCENARIO(is_stopped_in)
{
    static struct traced threads[THREADS];
    char *function = dlsym(RTLD_DEFAULT, arguments[0]);
    struct traced *thread = threads;
    size_t returned = 0;

    in_malloc = strcmp(arguments[0], "malloc") == 0;
    CHECK(comes_from_tcalloc(arguments[0]) && pipe(to_child) == 0 && pipe(to_parent) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        run_child();
        _exit(0);
    }
    close(to_parent[1]);
    for (size_t i = 0; i < THREADS; i++)
        await_stop(&threads[i]);
    for (size_t first = 0; first < PLACES; first++) {
        for (size_t second = first; second < PLACES; second++, thread++) {
            while (thread->next != function)
                step(thread);
            step_within(thread, function, first);
            thread->second_steps = second - first;
        }
        returned += symbol_at(thread[-1].next).dli_fbase == symbol_at((void *)work).dli_fbase;
    }
    if (!returned)
        skip_test("in this build, the call is not one short function");
    tell(to_child);
    await(to_parent);
    for (thread = threads; thread < threads + THREADS; thread++)
        step_within(thread, function, thread->second_steps);
    tell(to_child);
    await(to_parent);
    for (thread = threads; thread < threads + THREADS; thread++)
        CHECK(ptrace(PTRACE_DETACH, thread->id, NULL, NULL) == 0);
    await_child(child);
}
