/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The heap's totals, corrected for the blocks that later layers keep. */
#include "stats/totals.h"

#include "block/find.h"
#include "block/whole.h"
#include "debug/ledger.h"
#include "sample/coverage.h"
#include "user/whole.h"

/* The heap has counted all of a debug block's room as live. */
static void correct(struct tc_block *block, void *context)
{
    struct tc_stats *stats = context;
    bool huge = tc_block_is_huge(block);
    bool freed = block->state == TC_BLOCK_FREED;
    size_t bytes = tc_min(block->room - tc_live_bytes_of(block),
                          huge ? stats->huge : stats->live - stats->huge);
    stats->live -= bytes;
    *(freed ? &stats->cached : &stats->slab_free) += bytes;
    if (huge && freed) {
        stats->huge -= bytes;
        stats->huge_blocks = tc_excess(stats->huge_blocks, 1);
    }
}

void tc_stats_read(struct tc_stats *stats)
{
    tc_heap_stats(stats);
    size_t idle = tc_min(tc_user_idle_bytes(), stats->live - stats->huge);
    stats->live -= idle;
    stats->slab_free += idle;
    if (tc_debug_blocks_exist()) {
        bool taken = tc_lock_all();
        tc_blocks_walk(TC_KIND(TC_DEBUG), correct, stats);
        tc_unlock_all(taken);
    }
    struct tc_coverage guards = tc_coverage_read();
    stats->live += guards.bytes;
    stats->slab_free += guards.slack;
    stats->mapped += guards.bytes + guards.slack;
}
