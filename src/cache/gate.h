/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The gate, which gives a forked child a heap at rest without holding a lock for it.
 *
 * A thread is inside the gate while it changes anything that threads share. fork closes the gate
 * and waits until nobody is inside. It may then wait for a lock of libc's or of the program's,
 * whose holder is calling malloc; so a thread waits only briefly at a closed gate, and then makes
 * do with the side heap (heap/side.h).
 *
 * Threads that only read take their locks from outside, so a child resets every lock.
 */
#ifndef TC_CACHE_GATE_H
#define TC_CACHE_GATE_H

#include "cache/cache.h"

/* The forks that are under way. It changes under the side heap's lock. */
extern TC_HIDDEN uint32_t tc_forks;
/* Threads with no cache that are inside. Any other says so in its cache. */
extern TC_HIDDEN size_t tc_inside_without_cache;
/* How many times this thread has entered and not left: an unwinder may call malloc. */
extern TC_HIDDEN TC_THREAD_LOCAL uint8_t tc_gate_depth;

TC_INLINE bool tc_gate_is_closed(void)
{
    return tc_unlikely(tc_load_ordered(&tc_forks));
}

TC_INLINE void tc_gate_leave(void)
{
    struct tc_cache *cache = tc_thread_cache();
    tc_assert(tc_gate_depth > 0);
    if (tc_unlikely(tc_gate_depth > 1)) {
        tc_gate_depth--;
        return;
    }
    if (tc_likely(cache))
        tc_store_release(&cache->inside, false);
    else
        __atomic_sub_fetch(&tc_inside_without_cache, 1, __ATOMIC_RELEASE);
    /* Last, or a signal handler that forks here would wait for this very thread to leave. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tc_gate_depth = 0;
}

/* Sequentially consistent, as is closing the gate, so one of the two threads sees the other. */
TC_INLINE void tc_gate_step_in(void)
{
    struct tc_cache *cache = tc_thread_cache();
    tc_gate_depth = 1;
    if (tc_unlikely(!cache)) {
        __atomic_add_fetch(&tc_inside_without_cache, 1, __ATOMIC_SEQ_CST);
        return;
    }
    if (tc_single_threaded())
        tc_store(&cache->inside, true);
    else
        (void)tc_exchange(&cache->inside, true);
    if (tc_unlikely(tc_load_ordered(&cache->state) != TC_CACHE_OPEN))
        tc_cache_reopen(cache);
}

/* Enters if the gate is open. For work that can be left undone. */
TC_INLINE bool tc_gate_try(void)
{
    if (tc_unlikely(tc_gate_depth)) {
        tc_gate_depth++;
        return true;
    }
    if (tc_gate_is_closed())
        return false;
    tc_gate_step_in();
    if (!tc_gate_is_closed())
        return true;
    tc_gate_leave();
    return false;
}

/* Waits up to about `ms` for the gate to open, unless this thread is forking. True if it has. */
bool tc_gate_await(unsigned ms);

/* Not TC_COLD, for which gcc takes some callers to be cold throughout. */
bool tc_gate_enter_when_closed(void);

/* Enters; or returns false with the side heap's lock held, which keeps the gate closed. */
TC_INLINE bool tc_gate_enter(void)
{
    return tc_likely(tc_gate_try()) || tc_gate_enter_when_closed();
}

void tc_side_unlock(void);
void tc_side_lock_step(enum tc_lock_step step);

/*
 * A thread steps out for as long as it runs the program's code, which may wait for a fork. Going
 * back in the middle of a call is the one wait without a bound; only a fault can lead to it.
 */
unsigned tc_gate_step_out(void);
void tc_gate_step_back(unsigned depth);

/* Threads may still be inside afterwards. `reset_locks` will be called once in the child. */
void tc_gate_close(void (*reset_locks)(void));

/*
 * Ends this thread's fork. If no other is under way, it calls `take_over` under the side heap's
 * lock, opens the gate and returns true, with the thread inside.
 */
bool tc_gate_open(void (*take_over)(void *context), void *context);

/*
 * In a child, lets go of what the threads that did not come along were holding. Another library's
 * handler may call us there before ours has run, so anything that locks from outside calls this.
 */
void tc_gate_notice_child(bool certain);

#endif
