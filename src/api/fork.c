/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* fork: the forking thread takes every lock, so that the child gets a heap at rest. */
#include "api/load.h"
#include "api/mode.h"
#include "block/whole.h"
#include "cache/threads.h"
#include "heap/purger.h"
#include "leak/roots.h"
#include "sample/dump.h"
#include "sample/sampler.h"
#include "span/shed.h"
#include "sys/log.h"
#include "trace/self.h"
#include "trace/unwind.h"

#include <errno.h>

/*
 * glibc's fork takes stdio's list lock after the handlers. A thread in
 * fflush(NULL) holds that lock while it waits for a stream, whose holder may be
 * in malloc. So the list lock has to come before ours. musl's is out of reach.
 */
#ifdef HAVE__IO_LIST_LOCK
void lock_streams(void) __asm__("_IO_list_lock");
void unlock_streams(void) __asm__("_IO_list_unlock");
void reset_streams_lock(void) __asm__("_IO_list_resetlock");
#else
#define lock_streams() ((void)0)
#define unlock_streams() ((void)0)
#define reset_streams_lock() ((void)0)
#endif

/* Forks under way on this thread: a handler may fork in its turn. */
static TC_THREAD_LOCAL unsigned depth;

static void before_fork(void)
{
    /* A lone thread may be in a signal handler, with one of our locks held beneath it. */
    if (depth++ || tc_single_threaded())
        return;
    /* A cache that a later handler made would take its mutex into the child. */
    if (!TC_GLIBC && !tc_thread_cache())
        tc_thread_start();
    lock_streams();
    tc_mode_lock_step(TC_LOCK_ALL);
    tc_every_lock_step(TC_LOCK_ALL);
    /* musl leaves a child its parent's list of robust mutexes, but no right to unlock them. */
    if (!TC_GLIBC)
        tc_thread_drop_mutex();
}

static void after_fork_in_parent(void)
{
    if (--depth || !tc_holds_every_lock)
        return;
    if (!TC_GLIBC)
        tc_thread_renew_mutex();
    tc_every_lock_step(TC_UNLOCK_ALL);
    tc_mode_lock_step(TC_UNLOCK_ALL);
    unlock_streams();
}

static void after_fork_in_child(void)
{
    tc_self.thread = 0;
    if (tc_holds_every_lock) {
        tc_unwind_avoid_locks();
        tc_roots_keep_dead_stacks();
    }
    tc_log_drop_kept_stderr();
    tc_dump_after_fork();
    tc_sampler_restart(tc_thread_cache());
    if (--depth)
        return;
    if (!tc_holds_every_lock) {
        tc_thread_renew_mutex();
        return;
    }
    tc_threads_after_fork();
    tc_spaces_after_fork();
    tc_every_lock_step(TC_UNLOCK_ALL);
    tc_mode_lock_step(TC_UNLOCK_ALL);
    reset_streams_lock();
    tc_purger_start();
}

void tc_fork_install(void)
{
    static bool installed;
    if (tc_load(&installed) || tc_exchange(&installed, true))
        return;
    int saved_errno = errno;
    if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        tc_log("cannot install fork handlers; forking while other threads allocate may hang");
    errno = saved_errno;
}
