/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Threads are stopped with the signal that glibc keeps for setuid, and musl for
 * cancellation. Programs can neither block it nor wait for it, and libc's handler
 * ignores a stray one. If libc has no handler yet, ours stays to ignore them.
 */
#include "leak/world.h"

#include "leak/tasks.h"
#include "meta/records.h"
#include "sys/futex.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>

#define STOP_SIGNAL 33
#define MOST_THREADS 65536
/* How long threads get to stop, in naps of a millisecond. */
#define MOST_NAPS 5000

static struct kernel_action {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} libc_action;

static struct tc_thread *threads; /* kept, since a slow thread may answer after the scan */
static uint32_t round_number;     /* odd while the threads are to stay stopped */
static bool installed;

static const char *lowest_in_use(const ucontext_t *interrupted)
{
#if defined(__x86_64__)
    const size_t red_zone = 128; /* which a function may use below its stack pointer */
    return (const char *)interrupted->uc_mcontext.gregs[REG_RSP] - red_zone;
#else
    return (const char *)interrupted->uc_mcontext.sp;
#endif
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_QUEUE) {
        if (libc_action.flags & SA_SIGINFO)
            libc_action.handler(number, info, context);
        return;
    }
    uint32_t round = tc_load_acquire(&round_number);
    struct tc_thread *self = &threads[(size_t)info->si_value.sival_int % MOST_THREADS];
    if (round % 2 == 0 || tc_load(&self->id) != tc_syscall3(SYS_gettid, 0, 0, 0))
        return;
    self->handle = (const char *)pthread_self();
    self->signal_frame = __builtin_frame_address(0);
    tc_store_release(&self->stack, lowest_in_use(context));
    while (tc_load_acquire(&round_number) == round)
        tc_futex_wait(&round_number, round, NULL);
}

static long set_action(const struct kernel_action *action, struct kernel_action *old)
{
    return tc_syscall(SYS_rt_sigaction, STOP_SIGNAL, (long)action, (long)old, sizeof old->mask, 0,
                      0);
}

/*
 * On x86-64, whoever installs a handler must supply the code that it returns to.
 * Unwinders recognise a signal's frame by exactly these two instructions.
 */
#if defined(__x86_64__)
TC_HIDDEN void tc_return_from_signal(void);
__asm__(".pushsection .text\nnop\n.globl tc_return_from_signal\n.hidden tc_return_from_signal\n"
        "tc_return_from_signal:\nmovq $15, %rax\nsyscall\n.popsection\n");
#define HAS_RESTORER 0x04000000
#define RESTORER tc_return_from_signal
#else
#define HAS_RESTORER 0
#define RESTORER NULL
#endif

static bool install(void)
{
    static const struct kernel_action ours = {
        on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER, RESTORER, ~(uint64_t)0};
    struct kernel_action present = {0};
    if (installed || set_action(NULL, &present) != 0)
        return installed;
    if (present.handler != on_signal)
        libc_action = present;
    return installed = set_action(&ours, NULL) == 0;
}

static void ask_to_stop(int id, void *context)
{
    struct tc_world *world = context;
    for (size_t i = 0; i < world->count; i++) {
        if (threads[i].id == id)
            return;
    }
    if (world->count == MOST_THREADS)
        return;
    siginfo_t info = {.si_signo = STOP_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_int = (int)world->count;
    threads[world->count++] = (struct tc_thread){.id = id};
    if (install())
        tc_syscall(SYS_rt_tgsigqueueinfo, tc_syscall3(SYS_getpid, 0, 0, 0), id, STOP_SIGNAL,
                   (long)&info, 0, 0);
}

/* False once the scan has had all its naps. */
static bool nap(size_t *naps)
{
    if ((*naps)++ >= MOST_NAPS)
        return false;
    tc_sleep_ms(1);
    return true;
}

static bool is_running(const struct tc_thread *thread)
{
    return !tc_load_acquire(&thread->stack) && !tc_task_has_ended(thread->id);
}

bool tc_world_stop(struct tc_world *world, const char *stack)
{
    /* A forked child may have been copied in the middle of a scan. */
    installed = false;
    tc_store_release(&round_number, (round_number + 1) | 1);
    if (!threads)
        threads = tc_metadata_alloc(MOST_THREADS * sizeof *threads);
    if (!threads)
        return false;
    threads[0] = (struct tc_thread){stack, (const char *)pthread_self(),
                                    .id = (int)tc_syscall3(SYS_gettid, 0, 0, 0)};
    *world = (struct tc_world){threads, .count = 1};
    /* A thread can start another until it stops, so the list is read until it stays the same. */
    enum tc_task_list list;
    size_t known, naps = 0;
    do {
        known = world->count;
        list = tc_tasks_walk(ask_to_stop, world);
        if (list == TC_TASKS_UNREADABLE)
            return false;
        for (size_t i = known; i < world->count; i++) {
            while (installed && is_running(&threads[i]) && nap(&naps))
                continue;
        }
    } while (known != world->count || (list == TC_TASKS_CUT_SHORT && nap(&naps)));
    /* A list that never came whole hides at least one. */
    world->running = list == TC_TASKS_CUT_SHORT;
    for (size_t i = 1; i < world->count; i++)
        world->running += is_running(&threads[i]);
    return true;
}

void tc_world_resume(void)
{
    if (installed && libc_action.flags & SA_SIGINFO)
        set_action(&libc_action, NULL);
    installed = false;
    tc_store_release(&round_number, round_number + 1);
    tc_futex_wake(&round_number, INT_MAX);
}
