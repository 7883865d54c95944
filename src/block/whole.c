/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The work that covers every block. */
#include "block/whole.h"

#include "block/find.h"
#include "cache/threads.h"
#include "debug/quarantine.h"
#include "heap/heap.h"
#include "heap/trim.h"
#include "heap/upkeep.h"
#include "sample/pool.h"
#include "sample/sites.h"
#include "user/whole.h"

void tc_every_lock_step(enum tc_lock_step step)
{
    tc_holds_every_lock = false;
    /* It is dropped last: the first user heap waits for it, and brings further locks. */
    if (step != TC_UNLOCK_ALL)
        tc_side_lock_step(step);
    tc_user_lock_step(step);
    tc_guard_pool_lock_step(step);
    tc_ledger_lock_step(step);
    tc_stacks_lock_step(step);
    tc_sites_lock_step(step);
    tc_quarantine_lock_step(step);
    tc_threads_lock_step(step);
    tc_arenas_lock_step(step);
    if (step == TC_UNLOCK_ALL)
        tc_side_lock_step(step);
    tc_holds_every_lock = step == TC_LOCK_ALL;
}

bool tc_lock_all(void)
{
    if (tc_holds_every_lock)
        return false;
    tc_gate_notice_child(false);
    tc_every_lock_step(TC_LOCK_ALL);
    return true;
}

void tc_unlock_all(bool taken)
{
    if (taken)
        tc_every_lock_step(TC_UNLOCK_ALL);
}

static void check_live_block(struct tc_block *block, void *context)
{
    struct tc_evidence *evidence = context;
    if (!evidence->block.start && block->state == TC_BLOCK_LIVE &&
        (bool)tc_origin_of(block).checked && !tc_zones_hold(block))
        tc_evidence_take(evidence, block, (union tc_free_record){0});
}

void tc_validate_blocks(const char *call)
{
    while (tc_debug_blocks_exist() && tc_load(&tc_options.validate)) {
        struct tc_evidence evidence = {0};
        /* Live blocks come first: an overflow explains the damage to a freed neighbour. */
        bool taken = tc_lock_all();
        tc_blocks_walk(TC_KIND(TC_DEBUG), check_live_block, &evidence);
        bool damaged = evidence.block.start || tc_quarantine_find_damage(&evidence);
        tc_unlock_all(taken);
        if (!damaged)
            return;
        tc_evidence_report(&evidence, call);
    }
}

void tc_check_heap(void)
{
    tc_validate_blocks("tcalloc_check_heap");
    bool taken = tc_lock_all();
    struct tc_damage damage = tc_heap_audit();
    tc_user_audit(&damage);
    tc_unlock_all(taken);
    if (damage.what)
        tc_fault_in_heap(damage);
}

size_t tc_trim(struct tc_cache *cache, size_t keep)
{
    if (!tc_gate_enter()) {
        tc_side_unlock();
        return 0;
    }
    if (tc_debug_blocks_exist()) {
        tc_quarantine_drain("malloc_trim");
        tc_heap_gather(cache);
        bool taken = tc_lock_all();
        tc_ledger_trim();
        tc_unlock_all(taken);
    }
    size_t returned = tc_user_trim();
    returned += tc_heap_trim(cache, keep);
    tc_gate_leave();
    return returned;
}
