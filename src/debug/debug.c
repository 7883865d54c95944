/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debug mode as a whole. */
#include "debug/debug.h"

#include "debug/pool.h"
#include "debug/quarantine.h"
#include "debug/roots.h"
#include "debug/suppress.h"
#include "debug/walk.h"
#include "heap/heap.h"
#include "heap/stats.h"
#include "heap/upkeep.h"
#include "sys/log.h"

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

/* A live huge block counts whole, as its mapping does in glibc's figures. */
static bool discount(const struct tc_debug_block *block, void *context)
{
    struct tc_stats *stats = context;
    const struct tc_span *span = block->kind == TC_SPANS ? tc_span_containing(block->start) : NULL;
    bool huge = span && tc_span_state(span) == TC_SPAN_HUGE;
    bool freed = block->status.state == TC_FREED;
    size_t bytes = freed ? block->usable : huge ? 0 : block->usable - block->size;
    bytes = tc_min(bytes, huge ? stats->huge : stats->live - stats->huge);
    stats->live -= bytes;
    *(freed ? &stats->cached : &stats->slab_free) += bytes;
    if (huge && freed) {
        stats->huge -= bytes;
        stats->huge_blocks = tc_excess(stats->huge_blocks, 1);
    }
    return true;
}

static void correct_stats(struct tc_stats *stats)
{
    tc_pool_count(stats);
    if (!tc_load(&tc_ledger))
        return;
    bool taken = tc_debug_lock_all();
    tc_ledger_walk(discount, stats);
    tc_debug_unlock_all(taken);
}

void tc_debug_init(void)
{
    tc_pattern_init();
    tc_store(&tc_stats_correction, correct_stats);
}

void tc_debug_prepare(void)
{
    tc_log_keep_stderr();
    tc_unwind_prepare();
    tc_walk_forget();
    tc_suppressions_load();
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

void tc_debug_after_fork(bool had_threads)
{
    tc_self.thread = 0;
    if (had_threads) {
        tc_unwind_avoid_locks();
        tc_roots_keep_dead_stacks();
    }
}
