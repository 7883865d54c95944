/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A cache's life: made at its thread's first call, flushed at the thread's exit.
 *
 * A thread whose first call comes after its last key destructor gets no
 * destructor of ours. The robust mutex in its cache shows other threads that it
 * has died, and they reclaim the cache.
 */
#ifndef TC_CACHE_THREADS_H
#define TC_CACHE_THREADS_H

#include "cache/registry.h"

void tc_threads_init(void);

/* Gives this thread a cache, unless it has exited, memory is short or a fork is under way. */
struct tc_cache *tc_thread_start(void);

/*
 * Visits up to `most` caches in rotation. It reclaims those of threads that are dead or were
 * lost in a fork, and takes a step towards taking back those that have been idle for so long.
 * Returns whether one of those, which may hold blocks, still needs a visit after TC_STORES_SEEN_MS.
 */
bool tc_threads_visit(size_t most, uint64_t idle_ms);

/* In a forked child, with the gate still closed: sets the other threads' caches aside. */
void tc_threads_after_fork(void);

/* Lets go of this thread's mutex until it is renewed. The gate stays closed until then. */
void tc_thread_drop_mutex(void);

/* In any forked child too, whose thread has a new identity and no list of robust mutexes. */
void tc_thread_renew_mutex(void);

#endif
