/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the block around an address ends, and the report of a write that would pass that. */
#include "api/bounds.h"

#include "arena/entries.h"
#include "block/find.h"
#include "block/kinds.h"

TC_EXPORT size_t tcalloc_remaining_bytes(const void *p)
{
    struct tc_block block;
    tc_block_locate(p, &block);
    /* A write to a freed guarded block is let through, since its fault gives the fuller report. */
    if (!block.start || (block.kind == TC_GUARDED && block.state != TC_BLOCK_LIVE))
        return SIZE_MAX;
    if (block.kind == TC_DEBUG && block.state != TC_BLOCK_LIVE)
        return 0;
    return tc_excess(block.size, (uintptr_t)p - (uintptr_t)block.start);
}

static void refuse(const char *call, void *p, size_t size, const struct tc_frame *from)
{
    struct tc_block block;
    tc_block_locate(p, &block);
    /* Of an ordinary block, only the end is checked. */
    if (block.kind == TC_ORDINARY)
        block.state = TC_BLOCK_LIVE;
    struct tc_history history = tc_kinds[block.kind].history(&block);
    history.detailed = true;
    tc_fault_refused_write(call, from, &history, p, size);
}

TC_EXPORT const struct tc_bounds *tcalloc_private_bounds(void)
{
    static const struct tc_bounds bounds = {
        PACKAGE_VERSION, refuse, &tc_slab_map, tc_classes, &tc_magic_outside_slabs, &tc_ledger};
    return &bounds;
}
