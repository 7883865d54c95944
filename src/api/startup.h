/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Start-up. The first call may come before any constructor, and before there is an environment. */
#ifndef TC_API_STARTUP_H
#define TC_API_STARTUP_H

#include "cache/cache.h"

/* Sets up the process and this thread, as far as needed. Returns the thread's cache, or NULL. */
struct tc_cache *tc_start(void);

TC_INLINE struct tc_cache *tc_started_cache(void)
{
    struct tc_cache *cache = tc_thread_cache();
    return tc_likely(cache) ? cache : tc_start();
}

/* Opens or closes the fast paths to suit the options. Call it after any of them changes. */
void tc_apply_options(void);
void tc_options_lock_step(enum tc_lock_step step);

/*
 * Debug mode: from the constructor, the destructor and a forked child. The first allocates.
 * The second puts the last checks off until the other libraries' destructors have run.
 */
void tc_debugging_start(void);
void tc_debugging_at_exit(void);
void tc_debugging_after_fork(bool had_threads);

/* The heap profile and the guards: from the constructor, the destructor and a forked child. */
void tc_sampling_start(void);
void tc_sampling_at_exit(void);
void tc_sampling_after_fork(void);

/* Installs the fork handlers, once. It may allocate. */
void tc_fork_install(void);

/*
 * Each file of standard functions defines one of these, and start-up refers to
 * them all. A static link then takes every function from us or none, and never
 * pulls in libc's malloc beside ours.
 */
extern TC_HIDDEN const char tc_anchor_malloc, tc_anchor_aligned, tc_anchor_control;

#endif
