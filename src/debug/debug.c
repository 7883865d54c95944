/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debug mode as a whole. */
#include "debug/debug.h"

#include "debug/quarantine.h"
#include "heap/heap.h"
#include "heap/upkeep.h"
#include "sample/pool.h"
#include "sys/log.h"
#include "trace/walk.h"

size_t tc_debug_nesting;

void tc_debug_lock_step(enum tc_lock_step step)
{
    if (step == TC_UNLOCK_ALL)
        tc_heap_lock_step(step);
    tc_pool_lock_step(step);
    tc_quarantine_lock_step(step);
    tc_ledger_lock_step(step);
    tc_stacks_lock_step(step);
    if (step == TC_LOCK_ALL)
        tc_heap_lock_step(step);
}

bool tc_debug_lock_all(void)
{
    if (tc_holds_every_lock)
        return false;
    tc_debug_lock_step(TC_LOCK_ALL);
    return true;
}

void tc_debug_unlock_all(bool taken)
{
    if (taken)
        tc_debug_lock_step(TC_UNLOCK_ALL);
}

void tc_debug_prepare(void)
{
    tc_log_keep_stderr();
    tc_unwind_prepare();
    tc_walk_forget();
}

static bool check_live_block(const struct tc_debug_block *block, void *evidence)
{
    if (block->status.state != TC_LIVE || !block->status.checked || tc_zones_hold(block))
        return true;
    tc_evidence_take(evidence, block, (union tc_farewell){0});
    return false;
}

void tc_debug_check(const char *when)
{
    while (tc_load(&tc_ledger) && tc_options.validate) {
        struct tc_evidence evidence;
        evidence.user = NULL;
        /* Live blocks come first: an overflow explains the damage to a freed neighbour. */
        bool taken = tc_debug_lock_all();
        tc_ledger_walk(check_live_block, &evidence);
        if (!evidence.user)
            tc_quarantine_find_damage(&evidence);
        tc_debug_unlock_all(taken);
        if (!evidence.user)
            return;
        tc_fault_damage(&evidence, when);
    }
}

void tc_debug_trim(void)
{
    if (!tc_load(&tc_ledger))
        return;
    tc_quarantine_drain("malloc_trim");
    tc_heap_gather(tc_thread_cache());
    bool taken = tc_debug_lock_all();
    tc_ledger_trim();
    tc_debug_unlock_all(taken);
}
