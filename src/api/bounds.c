/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the block around an address ends, and the report of a write that would pass that. */
#include "api/bounds.h"

#include "arena/slab.h"
#include "debug/faults.h"
#include "sample/pool.h"
#include "trace/report.h"

#include <stdlib.h>

struct extent {
    char *start;
    size_t size;
};

/* What is left over after a slab's last block counts as a shorter one. */
TC_INLINE struct extent block_in_slab(char *start, size_t cls, const char *p)
{
    const struct tc_class *shape = &tc_classes[cls];
    size_t offset = tc_block_index((size_t)(p - start), shape->magic) * shape->size;
    return (struct extent){start + offset, tc_min(shape->size, shape->slab_size - offset)};
}

/* A write to a freed one is let through, since its fault gives the fuller report. */
static struct extent guarded_block(const char *p)
{
    const struct tc_slot *slot = tc_pool_find(p);
    if (!slot || tc_load(&slot->state) != TC_SLOT_LIVE)
        return (struct extent){NULL, 0};
    return (struct extent){tc_load(&slot->user), tc_load(&slot->size)};
}

/* The heap's block, live or not. It reads nothing through `p`. */
TC_INLINE struct extent block_around(const char *p)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    uintptr_t start = tc_load(&entry->start);
    if (start && (uintptr_t)p - start < TC_SLAB_MAX)
        return block_in_slab((char *)start, entry->cls, p);
    const struct tc_span *span = tc_span_containing(p);
    if (!span)
        return tc_pool_holds(p) ? guarded_block(p) : (struct extent){NULL, 0};
    /* A slab record that has just become a spare still has its key. */
    if (tc_span_state(span) == TC_SPAN_SLAB)
        return block_in_slab(tc_load(&span->start), tc_slab_class(tc_load(&span->slab)), p);
    return (struct extent){tc_load(&span->start), tc_load(&span->size)};
}

TC_INLINE bool find_debug_block(char *start, struct tc_debug_block *block)
{
    return tc_ledger_find(start, block) && block->status.state != TC_GONE;
}

TC_EXPORT size_t tcalloc_remaining_bytes(const void *p)
{
    struct extent block = block_around(p);
    struct tc_debug_block debug;
    if (!block.start)
        return SIZE_MAX;
    if (tc_unlikely(find_debug_block(block.start, &debug)))
        block = (struct extent){debug.user, debug.status.state == TC_LIVE ? debug.size : 0};
    return tc_excess(block.size, (uintptr_t)p - (uintptr_t)block.start);
}

static void refuse(const char *call, void *p, size_t size, const struct tc_frame *from)
{
    struct extent block = block_around(p);
    struct tc_debug_block debug;
    bool known = find_debug_block(block.start, &debug);
    if (known)
        block = (struct extent){debug.user, debug.size};
    ptrdiff_t offset = (char *)p - block.start;
    enum tcalloc_fault fault = known && debug.status.state == TC_FREED ? TCALLOC_WRITE_AFTER_FREE
                               : offset < 0                            ? TCALLOC_UNDERFLOW
                                                                       : TCALLOC_OVERFLOW;
    struct tc_report report;
    tc_stack stack = tc_stack_capture(from);
    tc_report_open(&report, fault);
    report.facts.block = block.start;
    report.facts.size = block.size;
    report.facts.offset = offset;
    tc_report_line(&report,
                   "%s(): %s: refused to write %zu byte%s at offset %ld of %p (%zu-byte block)",
                   call, tc_fault_name(fault), size, size == 1 ? "" : "s", (long)offset,
                   (void *)block.start, block.size);
    if (known)
        tc_fault_add_block(&report, &debug);
    tc_report_event(&report, "detected", call, tc_self_thread(), stack);
    if (!known)
        tc_report_line(&report, "run with TCALLOC_OPTIONS=debug=1 to see where it was allocated");
    if (!tc_report_close(&report))
        abort();
}

TC_EXPORT const struct tc_bounds *tcalloc_private_bounds(void)
{
    static const struct tc_bounds bounds = {PACKAGE_VERSION, refuse, tc_tables.slab_map,
                                            &tc_outside_magic, &tc_ledger};
    return &bounds;
}
