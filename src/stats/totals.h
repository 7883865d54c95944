/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The totals as the program sees them. The caller holds no lock. */
#ifndef TC_STATS_TOTALS_H
#define TC_STATS_TOTALS_H

#include "heap/block.h"
#include "heap/stats.h"

/* A live huge block counts whole, as its mapping does in glibc's figures. */
TC_INLINE size_t tc_live_bytes_of(const struct tc_block *block)
{
    return block->state != TC_BLOCK_LIVE ? 0 : tc_block_is_huge(block) ? block->room : block->size;
}

/* Counts guarded blocks too, and of a debug block only the program's bytes as live. */
void tc_stats_read(struct tc_stats *stats);

#endif
