/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describing the heap's blocks. */
#include "heap/block.h"

#include "arena/recast.h"
#include "span/audit.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the check misses the compound literal */
static void describe(struct tc_block *block, char *start, size_t size, enum tc_block_state state)
{
    *block = (struct tc_block){start, size, start, size, state, TC_ORDINARY, .cls = TC_NO_CLASS};
}

static bool describe_in_slab(struct tc_block *block, const void *p)
{
    for (const struct tc_slab *slab; (slab = tc_slab_of(p));) {
        uint32_t version = tc_load_acquire(&slab->version);
        const struct tc_span *span = tc_load(&slab->span);
        char *first = tc_load(&span->start);
        size_t offset = (uintptr_t)p - (uintptr_t)first;
        size_t size = tc_min(tc_load(&span->size), TC_SLAB_MAX);
        struct tc_slab_part part = tc_slab_part_at(slab, offset < size ? offset : 0);
        /* What is left over after the last block counts as a shorter one, which is never used. */
        describe(block, first + part.offset, tc_min(part.size, size - part.offset),
                 part.state == TC_PART_UNUSED ? TC_BLOCK_UNUSED
                 : part.state == TC_PART_FREE ? TC_BLOCK_FREED
                                              : TC_BLOCK_LIVE);
        block->cls = part.cls;
        block->key = tc_key_for_class(tc_load(&slab->key), part.cls);
        tc_loads_are_done();
        if (tc_likely(tc_slab_of(p) == slab && tc_load(&slab->version) == version))
            return offset < size;
    }
    return false;
}

static void describe_span(struct tc_block *block, struct tc_span *span)
{
    describe(block, tc_span_block(span), tc_span_usable(span),
             tc_span_state(span) >= TC_SPAN_MEDIUM ? TC_BLOCK_LIVE : TC_BLOCK_FREED);
    block->span = span;
}

void tc_heap_locate(const void *p, struct tc_block *block)
{
    if (describe_in_slab(block, p))
        return;
    struct tc_span *span = tc_span_containing(p);
    if (span) {
        describe_span(block, span);
    } else {
        /* Entries outlive their spans. A slab has one at each multiple of 16 pages. */
        bool was_ours = tc_pagemap_get(p, 0) || tc_pagemap_get(p, 1);
        describe(block, NULL, 0,
                 was_ours && tc_is_aligned(p, TC_ALIGNMENT) ? TC_BLOCK_RELEASED : TC_BLOCK_FOREIGN);
    }
}

struct walk {
    tc_block_visitor *visit;
    void *context;
};

static void walk_span(struct tc_span *span, void *context)
{
    const struct walk *walk = context;
    bool is_slab = tc_span_state(span) == TC_SPAN_SLAB;
    struct tc_block block;
    for (char *p = span->start; p < tc_span_end(span);) {
        if (!is_slab || !describe_in_slab(&block, p))
            describe_span(&block, span);
        p = block.span ? tc_span_end(span) : block.base + block.room;
        if (block.state == TC_BLOCK_LIVE)
            walk->visit(&block, walk->context);
    }
}

void tc_heap_walk(tc_block_visitor *visit, void *context)
{
    tc_spans_walk(walk_span, &(struct walk){visit, context});
}
