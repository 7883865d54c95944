/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A child has a thread for each pair of places in a fast path. Its parent single-steps each thread
 * to the first place, where its cache is closed, and on to the second, where that is emptied.
 * The child also forks while the threads are at their first places.
 *
 * usage: is_stopped_in malloc|free small|medium
 *        is_resized_during_free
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

enum { SMALL_PLACES = 32, MEDIUM_PLACES = 192, MOST_THREADS = 1024 };
enum {
    SMALL = 208,
    MEDIUM = 20 * KIB,
    BLOCKS = 6,
    QUIET_MICROSECONDS = 40000,
    STATUS_NO_PTRACE = 3
};

static bool in_malloc;
static size_t size, thread_count;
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
    /* A cache makes room for spans only once it has missed some that it gave away. */
    for (size_t round = 0; size == MEDIUM && round < 2; round++) {
        for (size_t i = 0; i <= BLOCKS; i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i <= BLOCKS; i++)
            free(blocks[i]);
    }
    for (size_t i = 0; i <= BLOCKS; i++)
        blocks[i] = malloc(size);
    for (size_t i = 1; i <= BLOCKS; i++)
        free(blocks[i]);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(STATUS_NO_PTRACE);
    raise(SIGUSR1);
    if (in_malloc)
        hold(&blocks[1], malloc(size));
    free(blocks[0]);

    for (size_t i = in_malloc ? 2 : 1; i < COUNT_OF(blocks); i++)
        hold(&blocks[i], malloc(size));
    pthread_barrier_wait(&barrier);
    for (size_t i = 1; i < COUNT_OF(blocks); i++)
        let_go(&blocks[i]);
    return unused;
}

static void trim_after_a_pause(void)
{
    usleep(QUIET_MICROSECONDS);
    tcalloc_thread_flush();
    malloc_trim(0);
}

static size_t cached_blocks(void)
{
    struct tcalloc_stats stats;

    if (size == SMALL)
        return class_of_size(size).cached_blocks;
    tcalloc_get_stats(&stats, sizeof stats);
    return stats.cached / size;
}

/* Live or cached. A span that no bin has any more stays among them. */
static size_t span_bytes(void)
{
    struct tcalloc_class_stats rows[128];
    size_t count = tcalloc_get_classes(rows, COUNT_OF(rows), sizeof *rows);
    size_t bytes = 0;

    for (size_t row = 0; row < count; row++) {
        if (rows[row].size >= MEDIUM)
            bytes += rows[row].live_bytes + rows[row].cached_blocks * MEDIUM;
    }
    return bytes;
}

/* Each thread holds one block, and its call may lose one more. */
static void use_lost_caches(char **blocks, size_t count)
{
    pid_t child = fork_child();

    if (child == 0) {
        tcalloc_check_heap();
        tcalloc_thread_flush();
        malloc_trim(0);
        CHECK(cached_blocks() == 0);
        CHECK_AT_MOST(span_bytes(), 2 * thread_count * MEDIUM);
        for (size_t i = 0; i < count; i++)
            hold(&blocks[i], malloc(size));
        for (size_t i = 0; i < count; i++)
            let_go(&blocks[i]);
        tcalloc_check_heap();
        _exit(0);
    }
    await_child(child);
}

static void run_child(void)
{
    static char *blocks[MOST_THREADS * 32];
    static pthread_t threads[MOST_THREADS];
    size_t count = thread_count * (size == SMALL ? 32 : 2 * BLOCKS);
    size_t span_bytes_before = span_bytes();
    pthread_attr_t small_stack;

    free(malloc(size)); /* so that neither is first bound while it is traced */
    CHECK(pthread_barrier_init(&barrier, NULL, thread_count + 1) == 0);
    CHECK(pthread_attr_init(&small_stack) == 0 &&
          pthread_attr_setstacksize(&small_stack, 256 * KIB) == 0);
    for (size_t i = 0; i < thread_count; i++)
        CHECK(pthread_create(&threads[i], &small_stack, work, NULL) == 0);
    pthread_barrier_wait(&barrier);

    await(to_child);
    use_lost_caches(blocks, count);
    trim_after_a_pause();
    size_t cached = cached_blocks();
    tell(to_parent);
    await(to_child);
    trim_after_a_pause();
    CHECK(cached_blocks() < cached);
    /* A bin whose `head` a call has written since the closing takes one more visit. */
    trim_after_a_pause();
    /* The span of a call that is under way may still be counted. */
    CHECK_AT_MOST(cached_blocks(), size == SMALL ? 0 : thread_count);
    for (size_t i = 0; i < count; i++)
        hold(&blocks[i], malloc(size));
    tell(to_parent);

    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < count; i++)
        let_go(&blocks[i]);
    for (size_t i = 0; i < thread_count; i++)
        join_thread(threads[i]);
    tcalloc_thread_flush();
    malloc_trim(0);
    tcalloc_check_heap();
    CHECK(class_of_size(SMALL).slabs == 0);
    CHECK(span_bytes() == span_bytes_before);
}

struct traced {
    pid_t id;
    bool has_called;
    char *next; /* instruction */
    size_t first_steps, second_steps;
};

static void step(struct traced *thread)
{
    struct user_regs_struct registers;
    struct iovec buffer = {&registers, sizeof registers};
    uintptr_t last = (uintptr_t)thread->next;
    int status;

    CHECK(ptrace(PTRACE_SINGLESTEP, thread->id, NULL, NULL) == 0);
    CHECK(waitpid(thread->id, &status, __WALL) == thread->id && WIFSTOPPED(status) &&
          WSTOPSIG(status) == SIGTRAP);
    CHECK(ptrace(PTRACE_GETREGSET, thread->id, (void *)NT_PRSTATUS, &buffer) == 0);
#ifdef __x86_64__
    thread->next = (char *)registers.rip;
    uintptr_t link = (uintptr_t)ptrace(PTRACE_PEEKDATA, thread->id, (void *)registers.rsp, NULL);
#else
    thread->next = (char *)registers.pc;
    uintptr_t link = registers.regs[30];
#endif
    /* A call leaves the address of the instruction that follows it. */
    thread->has_called = link > last && link <= last + 8 && link != (uintptr_t)thread->next;
}

/* The child is a fork of this process, so its code lies where ours does. */
static Dl_info symbol_at(void *address)
{
    Dl_info info = {0};

    dladdr(address, &info);
    return info;
}

static bool has_returned(const struct traced *thread)
{
    return symbol_at(thread->next).dli_fbase == symbol_at((void *)work).dli_fbase;
}

/*
 * It stops short of a slow path, which may take a lock that the child needs. The path for spans
 * lies behind a jump, so there only a call or the return ends it.
 */
static void step_within(struct traced *thread, const char *function, size_t steps)
{
    for (; steps && (size == SMALL ? symbol_at(thread->next).dli_saddr == function
                                   : !thread->has_called && !has_returned(thread));
         steps--)
        step(thread);
}

/* The path for spans is too long for every pair, so its second places lie ever further apart. */
static void choose_places(struct traced *threads)
{
    size_t places = size == SMALL ? SMALL_PLACES : MEDIUM_PLACES;

    for (size_t first = 0; first < places; first++) {
        for (size_t gap = 0; first + gap < places; gap = size == SMALL ? gap + 1 : 3 * gap + 2) {
            CHECK(thread_count < MOST_THREADS);
            threads[thread_count++] = (struct traced){.first_steps = first, .second_steps = gap};
        }
    }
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
    static struct traced threads[MOST_THREADS];
    char *function = dlsym(RTLD_DEFAULT, arguments[0]);
    struct traced *thread;
    size_t returned = 0;

    in_malloc = strcmp(arguments[0], "malloc") == 0;
    size = strcmp(arguments[1], "small") == 0 ? SMALL : MEDIUM;
    choose_places(threads);
    CHECK(comes_from_tcalloc(arguments[0]) && pipe(to_child) == 0 && pipe(to_parent) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        run_child();
        _exit(0);
    }
    close(to_parent[1]);
    for (size_t i = 0; i < thread_count; i++)
        await_stop(&threads[i]);
    for (thread = threads; thread < threads + thread_count; thread++) {
        while (thread->next != function)
            step(thread);
        thread->has_called = false;
        step_within(thread, function, thread->first_steps);
        returned += has_returned(thread);
    }
    if (!returned)
        skip_test("in this build, the call is not one short function");
    tell(to_child);
    await(to_parent);
    for (thread = threads; thread < threads + thread_count; thread++)
        step_within(thread, function, thread->second_steps);
    tell(to_child);
    await(to_parent);
    for (thread = threads; thread < threads + thread_count; thread++)
        CHECK(ptrace(PTRACE_DETACH, thread->id, NULL, NULL) == 0);
    await_child(child);
}

enum { LONG = 60 * KIB, STATUS_REPORTED = 4 };

static void *contested;

static void *free_contested(void *unused)
{
    for (size_t i = 0; i < 3; i++)
        free(malloc(LONG));
    contested = malloc(LONG);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(STATUS_NO_PTRACE);
    raise(SIGUSR1);
    free(contested);
    CHECK_AT_MOST(LONG, malloc_usable_size(malloc(LONG)));
    return unused;
}

static void exit_as_reported(int signal_number)
{
    (void)signal_number;
    _exit(STATUS_REPORTED);
}

static void shrink_contested(void)
{
    pthread_t thread;

    free(malloc(MEDIUM)); /* so that free is not first bound while it is traced */
    CHECK(pthread_create(&thread, NULL, free_contested, NULL) == 0);
    await(to_child);
    signal(SIGABRT, exit_as_reported);
    uintptr_t before = (uintptr_t)contested;
    uintptr_t after = (uintptr_t)realloc(contested, MEDIUM);
    signal(SIGABRT, SIG_DFL);
    CHECK(after == before);
    tell(to_parent);
    join_thread(thread);
    tcalloc_check_heap();
}

/* Returns false once the free has got so far that the realloc is reported. */
static bool resize_after(size_t steps, char *function)
{
    struct traced thread = {0};
    int status;

    CHECK(pipe(to_child) == 0 && pipe(to_parent) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        shrink_contested();
        _exit(0);
    }
    close(to_parent[1]);
    await_stop(&thread);
    while (thread.next != function)
        step(&thread);
    thread.has_called = false;
    step_within(&thread, function, steps);
    if (thread.has_called)
        skip_test("in this build, the path for spans makes calls");
    tell(to_child);
    bool resized = read(to_parent[0], &(char){0}, 1) == 1;
    CHECK(resized ? ptrace(PTRACE_DETACH, thread.id, NULL, NULL) == 0
                  : waitpid(thread.id, &status, __WALL) == thread.id);
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) &&
          WEXITSTATUS(status) == (resized ? 0 : STATUS_REPORTED));
    close(to_child[0]);
    close(to_child[1]);
    close(to_parent[0]);
    return resized;
}

/* Up to some place in free, a realloc in place comes first, and the shorter block is freed. */
SCENARIO(is_resized_during_free)
{
    size_t steps = 0;

    size = MEDIUM;
    CHECK(comes_from_tcalloc("free"));
    while (resize_after(steps, dlsym(RTLD_DEFAULT, "free")))
        CHECK(++steps < 2 * MEDIUM_PLACES);
    CHECK(steps > 0);
}
