/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Setting the fast paths' limit and the samplers' stride. */
#include "api/mode.h"

#include "cache/gate.h"
#include "cache/threads.h"
#include "debug/debug.h"
#include "sample/sampler.h"
#include "sys/fence.h"

/* Keeps a thread that leaves debug mode from reopening the fast paths under one that enters it. */
static struct tc_lock lock;

void tc_mode_begin_change(void)
{
    tc_gate_notice_child(false);
    tc_lock_acquire(&lock, TC_RANK_MODE);
}

void tc_mode_end_change(void)
{
    tc_options_derive();
    tc_fence_prepare();
    struct tc_sampler_plan plan = {0, 0};
    if (!tc_debug_blocks_wanted())
        plan = tc_sampler_plan();
    tc_exchange(&tc_sampler_stride, plan.stride);
    tc_threads_set_fast_limit(plan.fast_limit);
    tc_lock_release(&lock, TC_RANK_MODE);
}

void tc_apply_options(void)
{
    tc_mode_begin_change();
    tc_mode_end_change();
}

void tc_mode_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_MODE, step);
}
