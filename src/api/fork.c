/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* fork: the forking thread closes the gate, so that the child gets a heap at rest. */
#include "api/load.h"
#include "api/mode.h"
#include "block/calls.h"
#include "block/whole.h"
#include "cache/threads.h"
#include "heap/purger.h"
#include "heap/side.h"
#include "leak/roots.h"
#include "outside/mailbox.h"
#include "sample/dump.h"
#include "sample/sampler.h"
#include "sys/loader.h"
#include "sys/log.h"
#include "sys/options_jemalloc.h"
#include "sys/self.h"
#include "sys/spawn.h"
#include "trace/unwind.h"

#include <errno.h>

static TC_THREAD_LOCAL struct {
    uint8_t depth; /* forks under way on this thread: a handler may fork in its turn */
    bool closed_gate;
} this_thread;

static void reset_locks(void)
{
    tc_mode_lock_step(TC_RESET_ALL);
    tc_every_lock_step(TC_RESET_ALL);
    tc_side_after_fork();
}

static void before_fork(void)
{
    /* Inside the gate, this is a signal handler, and one of our locks may be held beneath it. */
    if (this_thread.depth++ || tc_single_threaded() || tc_gate_depth)
        return;
    this_thread.closed_gate = true;
    tc_gate_close(reset_locks);
    tc_threads_await_outside();
    /* musl leaves a child its parent's list of robust mutexes, but no right to unlock them. */
    if (!TC_GLIBC)
        tc_thread_drop_mutex();
}

static void after_fork_in_parent(void)
{
    if (--this_thread.depth || !this_thread.closed_gate)
        return;
    this_thread.closed_gate = false;
    if (!TC_GLIBC)
        tc_thread_renew_mutex();
    tc_blocks_end_fork();
}

static void after_fork_in_child(void)
{
    tc_self.thread = 0;
    tc_log_drop_kept_stderr();
    tc_loader_after_fork();
    tc_dump_after_fork();
    tc_options_jemalloc_after_fork();
    tc_mailbox_after_fork();
    tc_spawn_after_fork(!tc_single_threaded());
    tc_sampler_restart(tc_thread_cache());
    if (this_thread.closed_gate) {
        tc_gate_notice_child(true);
        tc_unwind_drop_libunwind();
        tc_roots_keep_dead_stacks();
    }
    if (--this_thread.depth)
        return;
    if (!this_thread.closed_gate) {
        if (TC_GLIBC)
            tc_thread_renew_mutex();
        return;
    }
    this_thread.closed_gate = false;
    tc_threads_after_fork();
    tc_apply_options(); /* another thread may have been half way through that */
    tc_blocks_end_fork();
    tc_purger_start();
}

bool tc_fork_is_under_way(void)
{
    return this_thread.depth;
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
