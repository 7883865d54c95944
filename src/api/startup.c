/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Setting up the process and its threads. */
#include "api/startup.h"

#include "api/load.h"
#include "api/mode.h"
#include "cache/threads.h"
#include "debug/pattern.h"
#include "heap/heap.h"
#include "outside/root.h"
#include "sys/log.h"
#include "sys/options.h"

#include <errno.h>

__attribute__((used)) static const char *const ANCHORS[] = {
    &tc_anchor_malloc,  &tc_anchor_aligned, &tc_anchor_control,
    &tc_anchor_load,    &tc_anchor_dlopen,  &tc_anchor_allocx,
    &tc_anchor_mallctl, &tc_anchor_print,   &tc_anchor_gperftools};

enum { NOT_STARTED, AWAITING_ENVIRONMENT, STARTED };

static struct tc_lock lock;
static int stage;

static void start_process(void)
{
    int saved_errno = errno;
    tc_lock_acquire(&lock, TC_RANK_STARTUP);
    if (stage == NOT_STARTED) {
        tc_heap_init();
        tc_pattern_init();
        tc_root_publish();
        tc_store(&stage, AWAITING_ENVIRONMENT);
    }
    if (stage == AWAITING_ENVIRONMENT) {
        bool loaded = tc_options_load();
        tc_apply_options();
        if (loaded && tc_options.stats)
            tc_log_keep_stderr();
        if (loaded)
            tc_store_release(&stage, STARTED);
    }
    tc_lock_release(&lock, TC_RANK_STARTUP);
    errno = saved_errno;
}

struct tc_cache *tc_start(void)
{
    static bool have_a_thread;
    if (tc_load_acquire(&stage) != STARTED)
        start_process();
    struct tc_cache *cache = tc_thread_cache();
    if (cache)
        return cache;
    cache = tc_thread_start();
    /*
     * A constructor that runs before ours may start threads and fork. The first
     * thread must not install the handlers: it may be inside pthread_atfork.
     */
    if (cache && tc_exchange(&have_a_thread, true))
        tc_fork_install();
    return cache;
}
