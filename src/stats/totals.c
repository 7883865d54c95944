/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The heap's totals, corrected for the blocks that later layers keep. */
#include "stats/totals.h"

#include "block/find.h"
#include "block/whole.h"
#include "debug/ledger.h"
#include "sample/pool.h"

/* The heap has counted all of a debug block's room as live, and knows of no guarded block. */
static void correct(struct tc_block *block, void *context)
{
    struct tc_stats *stats = context;
    bool huge = tc_block_is_huge(block);
    bool freed = block->state == TC_BLOCK_FREED;
    if (block->kind == TC_GUARDED) {
        stats->live += block->room;
        stats->mapped += block->room;
    }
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
    if (!tc_debug_blocks_exist() && !tc_pool_exists())
        return;
    bool taken = tc_lock_all();
    tc_blocks_walk(TC_KIND(TC_DEBUG) | TC_KIND(TC_GUARDED), correct, stats);
    tc_unlock_all(taken);
}
