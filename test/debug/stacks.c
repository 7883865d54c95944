/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs whose pointers are on unusual stacks, or in very large mappings. */
#include <semaphore.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "debug/catch.h"

#define STACK_SIZE (256 * KIB)

static sem_t ready;

static void *map(size_t size, int flags)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

    CHECK(start != MAP_FAILED);
    return start;
}

static void sleep_for_good(void)
{
    sem_post(&ready);
    for (;;)
        pause();
}

static void *hold_on_stack(void *unused)
{
    void *volatile block = malloc(10);

    if (block)
        sleep_for_good();
    return unused;
}

static pthread_t start_on(char *stack, thread_body *body)
{
    pthread_attr_t attributes;
    pthread_t thread;

    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stack, STACK_SIZE) == 0);
    CHECK(pthread_create(&thread, &attributes, body, NULL) == 0);
    sem_wait(&ready);
    return thread;
}

static void *end_at_once(void *unused)
{
    sem_post(&ready);
    return unused;
}

/* A guard page, then data and two stacks, which the kernel lists as one mapping. Argument: the
 * threads' state. */
SCENARIO(stacks_in_one_mapping)
{
    char *pool = map(4 * STACK_SIZE, MAP_PRIVATE);

    CHECK(mprotect(pool, STACK_SIZE, PROT_NONE) == 0);
    sem_init(&ready, 0, 0);
    *(void *volatile *)(pool + STACK_SIZE) = malloc(20);
    thread_body *body = strcmp(arguments[0], "ended") == 0 ? end_at_once : hold_on_stack;
    pthread_t threads[] = {start_on(pool + 3 * STACK_SIZE, body),
                           start_on(pool + 2 * STACK_SIZE, body)};
    for (size_t i = 0; body == end_at_once && i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
    CHECK(tcalloc_check_leaks() == 0);
}

/* musl has no coroutines. */
#ifdef __GLIBC__
static char *own_stack, *own_stack_used;

/* Wipes the stack that it came from, which leaves the stack pointer as the only way to this one. */
static void wipe_and_sleep(void)
{
    explicit_bzero(own_stack, (size_t)(own_stack_used - own_stack));
    sleep_for_good();
}

static void *enter_coroutine(void *unused)
{
    ucontext_t *context = calloc(1, sizeof *context + STACK_SIZE);

    own_stack_used = __builtin_frame_address(0);
    CHECK(getcontext(context) == 0);
    context->uc_stack = (stack_t){.ss_sp = context + 1, .ss_size = STACK_SIZE};
    makecontext(context, wipe_and_sleep, 0);
    setcontext(context);
    return unused;
}

SCENARIO(coroutine_on_the_heap)
{
    own_stack = map(STACK_SIZE, MAP_PRIVATE);
    sem_init(&ready, 0, 0);
    start_on(own_stack, enter_coroutine);
    CHECK(tcalloc_check_leaks() == 0);
}
#endif

__attribute__((noinline)) static void lose_far_down(void)
{
    void *volatile frame[8 * KIB];

    frame[0] = malloc(10);
    (void)frame[0];
    free(opaque(malloc(100))); /* takes the pointer's place in the registers */
}

static void *lose_and_go_on(void *sleeps)
{
    lose_far_down();
    if (sleeps)
        sleep_for_good();
    return NULL;
}

/* Only the parts of stacks that are in use are roots. */
SCENARIO(stale_on_stacks)
{
    catch_reports();
    sem_init(&ready, 0, 0);
    start_thread(lose_and_go_on, &ready);
    sem_wait(&ready);
    run_in_thread(lose_and_go_on, NULL);
    CHECK(tcalloc_check_leaks() == 2);
}

static void *lose_and_wait(void *barrier)
{
    lose_far_down();
    pthread_barrier_wait(barrier);
    return NULL;
}

/* Stacks of running and ended threads alternate, each with the program's data just above it. */
SCENARIO(stale_on_merged_stacks)
{
    pthread_barrier_t all_started;
    pthread_t ending[3];

    catch_reports();
    sem_init(&ready, 0, 0);
    pthread_barrier_init(&all_started, NULL, COUNT_OF(ending) + 1);
    for (size_t i = 0; i < 2 * COUNT_OF(ending); i++) {
        /* Too large for a gap, so the next stack is mapped against it. */
        void *volatile *data = map(64 * MIB, MAP_PRIVATE | MAP_STACK);
        data[0] = malloc(20);
        data[64 * MIB / sizeof *data - 1] = malloc(20);
        if (i % 2) {
            ending[i / 2] = start_thread(lose_and_wait, &all_started);
        } else {
            start_thread(lose_and_go_on, &ready);
            sem_wait(&ready);
        }
    }
    pthread_barrier_wait(&all_started);
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        join_thread(ending[i]);
    CHECK(tcalloc_check_leaks() == 2 * COUNT_OF(ending));
}

/* Reading a shared page that was never written would make it resident. */
SCENARIO(sparse_shared_mapping)
{
    void *volatile *mapping = map(256 * MIB, MAP_SHARED | MAP_NORESERVE);

    mapping[MIB] = malloc(10);
    pid_t child = fork_child(); /* whose page tables start without the shared pages */
    if (child == 0) {
        size_t before = resident_bytes();
        CHECK(tcalloc_check_leaks() == 0);
        CHECK_AT_MOST(resident_bytes(), before + 64 * MIB);
        _exit(0);
    }
    await_child(child);
}
