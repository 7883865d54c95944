/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Validating pointers. */
#include "heap/block.h"

static enum tc_verdict find_in_slab(char *p, struct tc_slab *slab, struct tc_block *block)
{
    struct tc_span *span = slab->span;
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    size_t index = tc_block_index((size_t)(p - span->start), shape->magic);
    if (index >= tc_load(&slab->carved))
        return TC_BLOCK_UNUSED;
    *block = (struct tc_block){span->start + index * shape->size, shape->size, span, slab};
    if (p != block->start)
        return TC_BLOCK_INTERIOR;
    /* The bit comes first: in a purged slab it is all that is left of a free block. */
    bool freed =
        tc_slab_block_is_free(slab, index) || *tc_mark_word(p) == tc_mark_for(p, slab->key);
    return freed ? TC_BLOCK_FREED : TC_BLOCK_LIVE;
}

enum tc_verdict tc_block_find(void *p, struct tc_block *block)
{
    struct tc_slab *slab = tc_slab_map_find(p);
    if (slab)
        return find_in_slab(p, slab, block);
    struct tc_span *span = tc_span_containing(p);
    if (!span) {
        /* Entries outlive their spans. A slab has one at each multiple of 16 pages. */
        bool was_ours = tc_pagemap_get(p, 0) || tc_pagemap_get(p, 1);
        return was_ours && tc_is_aligned(p, TC_ALIGNMENT) ? TC_BLOCK_RELEASED : TC_BLOCK_FOREIGN;
    }
    enum tc_span_state state = tc_span_state(span);
    if (state == TC_SPAN_SLAB)
        return find_in_slab(p, tc_load(&span->slab), block);
    *block = (struct tc_block){span->start, span->size, span, NULL};
    if (p != span->start)
        return TC_BLOCK_INTERIOR;
    return state >= TC_SPAN_SAMPLED ? TC_BLOCK_LIVE : TC_BLOCK_FREED;
}

bool tc_block_has_size(const struct tc_block *block, size_t size, size_t alignment)
{
    if (size > block->usable || !tc_is_power_of_two(alignment) ||
        !tc_is_aligned(block->start, alignment))
        return false;
    if (!block->slab)
        return size >= block->span->requested;
    return tc_small_size_fits(tc_round_up(tc_max(size, 1), alignment), block->usable);
}
