/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Forks between the instructions of a thread's calls. */
#include <dlfcn.h>
#include <unistd.h>

#include "support/scenario.h"
#include "support/steps.h"

/* The worker and the main thread's last fork handler take turns. */
static sem_t workers_turn, handlers_turn;
static volatile bool finished;
static size_t steps, stride;
static pthread_t main_thread;
static bool in_handler;
static pid_t first_process;

static void let_the_handler_run(void)
{
    sem_post(&handlers_turn);
    await_semaphore(&workers_turn);
}

/* A copy that is forked here returns to the outer fork, and so gets a child of its own. */
static void fork_at_each_turn(void)
{
    if (in_handler || !pthread_equal(pthread_self(), main_thread))
        return;
    in_handler = true;
    for (;;) {
        sem_post(&workers_turn);
        await_semaphore(&handlers_turn);
        if (finished)
            return;
        pid_t copy = fork_child();
        if (copy == 0)
            return;
        await_child(copy);
    }
}

static void *old_block;

static void use_every_tier(void)
{
    void *first = malloc(5000);
    void *second = malloc(5000);

    free(first);
    free(opaque(malloc(5000)));
    free(opaque(malloc(20000)));
    free(opaque(malloc(40 * MIB)));
    free(second);
}

static void fork_beside(thread_body *body)
{
    void (**hook)(void) = dlsym(RTLD_DEFAULT, "in_last_handler");

    CHECK(hook && sem_init(&workers_turn, 0, 0) == 0 && sem_init(&handlers_turn, 0, 0) == 0);
    *hook = fork_at_each_turn;
    main_thread = pthread_self();
    first_process = getpid();
    old_block = malloc(MIB);
    pthread_t worker = start_thread(body, NULL);
    await_semaphore(&handlers_turn);

    pid_t child = fork_child();
    use_every_tier();
    malloc_trim(0);
    tcalloc_check_heap();
    if (child != 0)
        await_child(child);
    if (getpid() != first_process)
        _exit(0);
    join_thread(worker);
    CHECK(steps > 100);
}

static void *finish(void)
{
    finished = true;
    sem_post(&handlers_turn);
    return NULL;
}

static void pause_at_some_steps(void)
{
    if (++steps % stride == 0)
        let_the_handler_run();
}

static void use_the_side_heap(void)
{
    use_every_tier();
    free(old_block);
}

static void *pause_in_every_tier(void *unused)
{
    (void)unused;
    free(opaque(malloc(1)));
    let_the_handler_run();
    step_through(use_the_side_heap, pause_at_some_steps);
    return finish();
}

static void take_a_block(void)
{
    opaque(malloc(5000));
}

/* The first block makes the slab that the second comes from. */
static void *pause_in_a_slab(void *unused)
{
    (void)unused;
    free(opaque(malloc(1)));
    let_the_handler_run();
    take_a_block();
    step_through(take_a_block, pause_at_some_steps);
    return finish();
}

static void use_up_the_slab(void)
{
    chain_free(chain_allocate(5000, 128 * KIB));
}

/* Arguments: "tiers" or "slab", and the steps from one fork to the next. */
SCENARIO(fork_between_steps)
{
    void (**hook)(void) = dlsym(RTLD_DEFAULT, "in_first_child_handler");

    CHECK(hook != NULL);
    *hook = use_up_the_slab;
    stride = parse_number(arguments[1]);
    fork_beside(strcmp(arguments[0], "slab") == 0 ? pause_in_a_slab : pause_in_every_tier);
}

static void fork_and_wait(void)
{
    pid_t child = fork_child();

    if (child == 0)
        _exit(0);
    await_child(child);
    steps++;
}

static void free_old_block(void)
{
    free(old_block);
}

static void *fork_from_signal_handler(void *unused)
{
    (void)unused;
    free(opaque(malloc(1)));
    step_through(free_old_block, fork_and_wait);
    let_the_handler_run();
    return finish();
}

SCENARIO(fork_from_every_step)
{
    fork_beside(fork_from_signal_handler);
}
