/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Sharing SIGSEGV with the program's handlers.
 *
 * A program may install its handler over ours, and call ours for the faults that it does not
 * know. If we then moved in front of it with the same function, the two would call each other
 * for ever. So we have several handler functions, called layers, and each remembers the one
 * action that it replaced: its successor. A loop remains possible only if the program installs
 * one handler twice; is_going_round detects that.
 */
#include "sample/chain.h"

#include "base/atomic.h"
#include "sample/trap.h"
#include "sys/kernel.h"
#include "sys/memory.h"

#include <errno.h>
#include <signal.h>

#define LAYERS 8
/* Bounds the wait for an installation, which the signal may have interrupted in this thread. */
#define MOST_YIELDS 1000

static struct sigaction successors[LAYERS];
static size_t layers;
/* A lock on installing. It holds a process id, so that a forked child finds it free. */
static long installer;

static const struct sigaction BY_DEFAULT;

static void restore_default(void)
{
    sigaction(SIGSEGV, &BY_DEFAULT, NULL);
}

static bool become_installer(void)
{
    long process = tc_syscall3(SYS_getpid, 0, 0, 0);
    return tc_exchange(&installer, process) != process;
}

/*
 * Sends the signal again, blocked, so that it kills the process once our handler has returned.
 * Just running the instruction again might not fault, since the slot may have been reused.
 */
static void die_on_return(siginfo_t *info)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    /* Never released, or another thread could put our handler back before the signal arrives. */
    for (int i = 0; i < MOST_YIELDS && !become_installer(); i++)
        tc_syscall3(SYS_sched_yield, 0, 0, 0);
    restore_default();
    tc_syscall(SYS_rt_tgsigqueueinfo, tc_syscall3(SYS_getpid, 0, 0, 0),
               tc_syscall3(SYS_gettid, 0, 0, 0), SIGSEGV, (long)info, 0, 0);
}

/*
 * Whether the handlers are passing one signal round in a loop: it has reached us more often than
 * there are layers, each time deeper in the stack. The count cannot be reset on the way out,
 * because a handler may leave by longjmp; so a visit that is no deeper starts a new count.
 */
static bool is_going_round(const siginfo_t *info, uintptr_t frame)
{
    static TC_THREAD_LOCAL struct {
        uint32_t info, frame; /* low halves are enough, and save thread-local space */
        uint32_t visits;
    } last;
    bool same_signal = (uint32_t)(uintptr_t)info == last.info;
    last.visits = same_signal && (int32_t)(last.frame - (uint32_t)frame) > 0 ? last.visits + 1 : 1;
    last.info = (uint32_t)(uintptr_t)info;
    last.frame = (uint32_t)frame;
    return last.visits > LAYERS;
}

/*
 * Does what the replaced action would have done. For the default action, a fault repeats by
 * itself when we return, but a signal that was sent has to be raised again.
 */
static void pass_on(const struct sigaction *next, bool has_info, siginfo_t *info, void *context)
{
    bool sent = has_info && info->si_code <= 0;
    if (next->sa_handler == SIG_IGN && sent)
        return;
    if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN) {
        restore_default();
        if (sent || !has_info || info->si_code == SI_KERNEL)
            raise(SIGSEGV);
        return;
    }
    if ((unsigned)next->sa_flags & SA_RESETHAND)
        restore_default();
    if (next->sa_flags & SA_SIGINFO)
        next->sa_sigaction(SIGSEGV, info, context);
    else
        next->sa_handler(SIGSEGV);
}

static void handle(size_t layer, siginfo_t *info, void *context)
{
    /* A handler from signal() calls us with one argument, and the other two are then anything. */
    bool has_info = tc_memory_peek((const char *)info) && info->si_signo == SIGSEGV;
    enum tc_trap_outcome outcome =
        has_info && context ? tc_trap_report(info, context) : TC_TRAP_NOT_OURS;
    if (outcome == TC_TRAP_NOT_OURS) {
        bool looping = has_info && is_going_round(info, (uintptr_t)__builtin_frame_address(0));
        pass_on(looping ? &BY_DEFAULT : &successors[layer], has_info, info, context);
        /* Prevents a tail call, with which is_going_round would not see the stack grow. */
        __asm__ volatile("");
    } else if (outcome == TC_TRAP_FATAL) {
        die_on_return(info);
    }
}

#define HANDLER(layer)                                                      \
    static void handler_##layer(int number, siginfo_t *info, void *context) \
    {                                                                       \
        (void)number;                                                       \
        handle(layer, info, context);                                       \
    }

HANDLER(0)
HANDLER(1)
HANDLER(2)
HANDLER(3)
HANDLER(4)
HANDLER(5)
HANDLER(6)
HANDLER(7)

static void (*const HANDLERS[LAYERS])(int, siginfo_t *, void *) = {
    handler_0, handler_1, handler_2, handler_3, handler_4, handler_5, handler_6, handler_7};

/* Finds or assigns the layer whose successor is this action. LAYERS if none is left. */
static size_t layer_for(const struct sigaction *action)
{
    for (size_t i = 0; i < layers; i++) {
        if (successors[i].sa_handler == action->sa_handler &&
            successors[i].sa_flags == action->sa_flags)
            return i;
    }
    if (layers == LAYERS)
        return LAYERS;
    successors[layers] = *action;
    return layers++;
}

static bool is_ours(const struct sigaction *action)
{
    for (size_t i = 0; i < LAYERS; i++) {
        if (action->sa_sigaction == HANDLERS[i])
            return true;
    }
    return false;
}

/* The program's mask and flags stay, so that its handler runs as it would have. */
static void move_in_front(const struct sigaction *present)
{
    size_t layer = layer_for(present);
    if (layer == LAYERS)
        return;
    struct sigaction ours = *present;
    struct sigaction replaced;
    ours.sa_sigaction = HANDLERS[layer];
    ours.sa_flags = (int)(((unsigned)present->sa_flags | SA_SIGINFO) & ~(unsigned)SA_RESETHAND);
    /* If another thread has installed a handler since we looked, put that one back. */
    if (sigaction(SIGSEGV, &ours, &replaced) == 0 && replaced.sa_handler != present->sa_handler)
        sigaction(SIGSEGV, &replaced, NULL);
}

void tc_chain_install(void)
{
    struct sigaction present;
    int saved_errno = errno;
    /* A program that saves and restores our handler with signal() drops SA_SIGINFO. */
    if (sigaction(SIGSEGV, NULL, &present) == 0 && is_ours(&present)) {
        present.sa_flags ^= SA_SIGINFO;
        if (present.sa_flags & SA_SIGINFO)
            sigaction(SIGSEGV, &present, NULL);
    } else if (become_installer()) {
        if (sigaction(SIGSEGV, NULL, &present) == 0 && !is_ours(&present))
            move_in_front(&present);
        tc_store_release(&installer, 0);
    }
    errno = saved_errno;
}
