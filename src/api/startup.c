/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's start and exit. */
#include "api/startup.h"

#include "api/early.h"
#include "cache/threads.h"
#include "debug/blocks.h"
#include "debug/debug.h"
#include "debug/pattern.h"
#include "heap/fast.h"
#include "heap/heap.h"
#include "heap/purger.h"
#include "sample/sampler.h"
#include "stats/figures.h"
#include "sys/log.h"
#include "sys/options.h"

#include <errno.h>

__attribute__((used)) static const char *const ANCHORS[] = {&tc_anchor_malloc, &tc_anchor_aligned,
                                                            &tc_anchor_control};

enum { NOT_STARTED, AWAITING_ENVIRONMENT, STARTED };

static struct tc_lock lock;
static int stage;
/* Keeps a thread that leaves debug mode from reopening the fast paths under one that enters it. */
static struct tc_lock mode_lock;

static struct tc_sampler_plan wanted_plan(void)
{
    return tc_debug_blocks_wanted() ? (struct tc_sampler_plan){0, 0} : tc_sampler_plan();
}

void tc_apply_options(void)
{
    tc_lock_acquire(&mode_lock, TC_RANK_DEBUG);
    struct tc_sampler_plan plan = wanted_plan();
    tc_exchange(&tc_sampler_stride, plan.stride);
    tc_exchange(&tc_fast_limit, plan.fast_limit);
    tc_lock_release(&mode_lock, TC_RANK_DEBUG);
}

void tc_options_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&mode_lock, step);
}

static void start_process(void)
{
    int saved_errno = errno;
    tc_lock_acquire(&lock, TC_RANK_STARTUP);
    if (stage == NOT_STARTED) {
        tc_heap_init();
        tc_pattern_init();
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

__attribute__((constructor(101))) static void on_load(int count, char **values, char **environment)
{
    struct tc_main_arguments arguments = {count, values, environment};
    bool before_libc = tc_early_start(arguments);
    tc_start();
    tc_fork_install();
    tc_purger_start();
    tc_sampling_start();
    if (tc_options.debug && before_libc)
        tc_early_start_libc(arguments);
    if (tc_options.debug)
        tc_debugging_start();
}

__attribute__((destructor(101))) static void on_unload(void)
{
    tc_sampling_at_exit();
    if (tc_options.stats) {
        struct tc_text text = {.sink = tc_log_sink};
        tc_figures_at_exit(&text);
    }
    if (tc_debug_blocks_exist())
        tc_debugging_at_exit();
    if (TC_COUNT_SHARING)
        tc_sharing_print();
}
