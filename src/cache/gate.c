/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The closed gate: waiting at it, closing it and opening it. */
#include "cache/gate.h"

#include "sys/futex.h"

#include <limits.h>

/* A wait ends early at a signal, and when one fork follows another. */
#define MOST_WAKE_UPS 8

uint32_t tc_forks TC_LINE_ALIGNED;
size_t tc_inside_without_cache TC_LINE_ALIGNED;
TC_THREAD_LOCAL uint8_t tc_gate_depth;

static TC_THREAD_LOCAL bool forking;

enum { BEING_RESET = -1 };

static struct {
    struct tc_lock side_lock;
    bool patience_is_over; /* a thread has waited in vain, so others need not */
    long process;          /* whose threads hold the locks */
    bool reset_early;      /* in this child, before our handler */
    void (*reset_locks)(void);
} closed TC_LINE_ALIGNED;

bool tc_gate_await(unsigned ms)
{
    const struct timespec limit = {ms / 1000, (long)(ms % 1000) * 1000000};
    for (unsigned wake_ups = 0; !forking && wake_ups < MOST_WAKE_UPS; wake_ups++) {
        uint32_t forks = tc_load(&tc_forks);
        if (!forks || !tc_futex_wait(&tc_forks, forks, &limit))
            break;
    }
    return !tc_gate_is_closed();
}

void tc_gate_notice_child(bool certain)
{
    /*
     * In a child, only the forking thread has a cache yet. Another with a new id is a child of
     * vfork, which shares these locks with their holders.
     */
    if (!tc_gate_is_closed() || (!forking && tc_thread_cache()))
        return;
    long process = tc_syscall3(SYS_getpid, 0, 0, 0);
    long owner = tc_load_acquire(&closed.process);
    /* In a new namespace, a child may have the same id as its parent. */
    if (owner == process && (!certain || closed.reset_early))
        return;
    if (owner != BEING_RESET && tc_compare_swap(&closed.process, &owner, BEING_RESET)) {
        closed.reset_locks();
        closed.reset_early = true;
        tc_store(&tc_forks, 1);
        tc_store(&tc_inside_without_cache, 0);
        tc_store_release(&closed.process, process);
    }
    while (tc_load_acquire(&closed.process) != process)
        tc_sleep_ms(1);
}

static void lock_side(void)
{
    tc_gate_notice_child(false);
    tc_lock_acquire(&closed.side_lock, TC_RANK_SIDE_HEAP);
}

void tc_side_unlock(void)
{
    tc_lock_release(&closed.side_lock, TC_RANK_SIDE_HEAP);
}

void tc_side_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&closed.side_lock, TC_RANK_SIDE_HEAP, step);
}

bool tc_gate_enter_when_closed(void)
{
    do {
        bool waits = !forking && !tc_load(&closed.patience_is_over);
        if (waits && tc_gate_await(TC_GATE_PATIENCE_MS))
            continue;
        lock_side();
        if (tc_gate_is_closed()) {
            if (waits)
                tc_store(&closed.patience_is_over, true);
            return false;
        }
        tc_side_unlock();
    } while (!tc_gate_try());
    return true;
}

unsigned tc_gate_step_out(void)
{
    unsigned depth = tc_gate_depth;
    if (depth) {
        tc_gate_depth = 1;
        tc_gate_leave();
    }
    return depth;
}

void tc_gate_step_back(unsigned depth)
{
    while (depth && !tc_gate_try())
        tc_gate_await(TC_FORK_PATIENCE_MS);
    tc_gate_depth = (uint8_t)depth;
}

void tc_gate_close(void (*reset_locks)(void))
{
    tc_gate_await(TC_FORK_PATIENCE_MS);
    forking = true;
    lock_side();
    closed.reset_locks = reset_locks;
    closed.reset_early = false;
    tc_store(&closed.process, tc_syscall3(SYS_getpid, 0, 0, 0));
    tc_exchange(&tc_forks, tc_forks + 1);
    tc_side_unlock();
}

bool tc_gate_open(void (*take_over)(void *context), void *context)
{
    lock_side();
    tc_assert(forking && tc_forks > 0 && tc_gate_depth == 0);
    bool last = tc_forks == 1;
    if (last) {
        tc_gate_step_in();
        take_over(context);
        tc_store(&closed.patience_is_over, false);
    }
    tc_exchange(&tc_forks, tc_forks - 1);
    tc_side_unlock();
    forking = false;
    if (last)
        tc_futex_wake(&tc_forks, INT_MAX);
    return last;
}
