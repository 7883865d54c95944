/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * In a forked child, glibc takes the stacks of the parent's other threads to be free: a new thread
 * gets one, and a thread's end may unmap more. The program may still have data there, and has
 * started no thread itself. So in such a child our threads run on stacks that we map.
 */
#include "sys/spawn.h"

#include "base/atomic.h"
#include "sys/loader.h"
#include "sys/memory.h"
#include "sys/self.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* Longer outlasts the loading of a larger plugin, and stalls a caller that its loader waits for. */
#define PATIENCE_MS 1000

/* It lies above the stack that it describes. Both stay mapped, for the next thread to use. */
struct own_stack {
    struct own_stack *next;
    size_t size;
    bool claimed; /* a caller is using the fields below */
    bool has_thread;
    pthread_t thread;
};

static size_t default_stack_size; /* it has room for the program's thread-local variables */
static bool needs_own_stacks;
static struct own_stack *own_stacks;

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                  void *argument)
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int error = pthread_create(thread, attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return error;
}

static struct own_stack *claim_idle_stack(void)
{
    for (struct own_stack *stack = tc_load_acquire(&own_stacks); stack; stack = stack->next) {
        if (tc_exchange(&stack->claimed, true))
            continue;
        if (!stack->has_thread || pthread_tryjoin_np(stack->thread, NULL) == 0)
            return stack;
        tc_store_release(&stack->claimed, false);
    }
    return NULL;
}

/* The mapping is a guard page, the stack, and a page for its record. */
static struct own_stack *claim_new_stack(size_t least_size)
{
    size_t size = tc_round_up(least_size, tc_page_size);
    char *guard = tc_memory_map(size + 2 * tc_page_size);
    if (!guard)
        return NULL;
    tc_memory_reserve(guard, tc_page_size);
    struct own_stack *stack = (struct own_stack *)(guard + tc_page_size + size);
    *stack = (struct own_stack){.next = tc_load(&own_stacks), .size = size, .claimed = true};
    while (!tc_compare_swap(&own_stacks, &stack->next, stack))
        continue;
    return stack;
}

static int spawn_on_own_stack(pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    struct own_stack *stack = claim_idle_stack();
    if (!stack)
        stack = claim_new_stack(default_stack_size);
    if (!stack)
        return EAGAIN;
    pthread_attr_setstack(attributes, (char *)stack - stack->size, stack->size);
    /* A later child loses what glibc allocates here, and must not report it as a leak. */
    tc_self.inside++;
    int error = create(&stack->thread, attributes, function, argument);
    tc_self.inside--;
    stack->has_thread = !error;
    tc_store_release(&stack->claimed, false);
    return error;
}

static int spawn_detached(pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_setstacksize(attributes, default_stack_size);
    pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_DETACHED);
    return create(&thread, attributes, function, argument);
}

TC_COLD void tc_spawn_prepare(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &default_stack_size);
    pthread_attr_destroy(&attributes);
}

int tc_spawn(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (!default_stack_size) /* another library's constructor has come before ours */
        tc_spawn_prepare();
    if (!tc_loader_lock(TC_FOR_NEW_THREAD, PATIENCE_MS))
        return EBUSY;
    pthread_attr_init(&attributes);
    int error =
        (needs_own_stacks ? spawn_on_own_stack : spawn_detached)(&attributes, function, argument);
    pthread_attr_destroy(&attributes);
    tc_loader_unlock(TC_FOR_NEW_THREAD);
    return error;
}

void tc_spawn_explain(int error, struct tc_text *why)
{
    if (error == EBUSY)
        tc_text_add(why, "cannot start the thread while another is held up in dlopen; try again");
    else
        tc_text_add(why, "cannot start the thread (errno %d)", error);
}

void tc_spawn_after_fork(bool lost_threads)
{
    needs_own_stacks |= TC_GLIBC && lost_threads;
    for (struct own_stack *stack = own_stacks; stack; stack = stack->next) {
        stack->claimed = false;
        /* A report handler may fork on one of our threads. The others did not come along. */
        stack->has_thread = pthread_equal(stack->thread, pthread_self());
    }
}
