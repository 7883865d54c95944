/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The heap's totals, corrected for the blocks that later layers keep. */
#include "stats/totals.h"

#include "debug/debug.h"
#include "debug/ledger.h"
#include "sample/pool.h"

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

void tc_stats_read(struct tc_stats *stats)
{
    tc_heap_stats(stats);
    tc_pool_count(stats);
    if (!tc_load(&tc_ledger))
        return;
    bool taken = tc_debug_lock_all();
    tc_ledger_walk(discount, stats);
    tc_debug_unlock_all(taken);
}
