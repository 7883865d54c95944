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

/*
 * Each file of standard functions, and the constructor's, defines one of these, and start-up
 * refers to them all. A static link then takes every function from us or none, and never
 * pulls in libc's malloc beside ours.
 */
extern TC_HIDDEN const char tc_anchor_malloc, tc_anchor_aligned, tc_anchor_control, tc_anchor_load;
extern TC_HIDDEN const char tc_anchor_dlopen;
/* So do those of compat/, or a shared library of the program's would find jemalloc's functions. */
extern TC_HIDDEN const char tc_anchor_allocx, tc_anchor_mallctl, tc_anchor_print,
    tc_anchor_gperftools;

#endif
