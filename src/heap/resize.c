/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resizing without a copy. */
#include "heap/heap.h"
#include "heap/upkeep.h"
#include "span/huge.h"
#include "span/supply.h"
#include "sys/options.h"

/* The size that a span needs for its block to hold so many bytes. */
static size_t span_size_for(const struct tc_span *span, size_t size)
{
    return tc_heap_span_size_for(size) + tc_span_padding(span);
}

static void shrink_to(struct tc_span *span, size_t size)
{
    if (tc_span_state(span) == TC_SPAN_HUGE)
        tc_huge_remap(span, span_size_for(span, size));
    else if (span_size_for(span, size) < span->size &&
             tc_advice_reset(span, span_size_for(span, size)))
        tc_span_shrink(span, span_size_for(span, size));
}

/* Such ends, between blocks in use, are too short for most requests. Copying so little is cheap. */
static bool would_leave_scrap(const struct tc_span *span, size_t size)
{
    const struct tc_span *next = tc_pagemap_get(tc_span_end(span), 0);
    size_t free_behind = next && tc_load(&next->free_in) ? tc_load(&next->size) : 0;
    return size <= TC_CACHED_MAX && span->size - size + free_behind <= TC_CACHED_MAX;
}

static bool shrink(struct tc_span *span, size_t size)
{
    if (tc_heap_span_suits(span, size))
        return true;
    /* What is left of a huge block would keep page tables, and spoil the range for the next. */
    bool stays = size > TC_SMALL_MAX && !would_leave_scrap(span, size) &&
                 (size >= TC_REGION || tc_heap_is_huge(size) || !tc_heap_is_huge(span->size));
    if (stays)
        shrink_to(span, size);
    return stays;
}

/* The free pages behind a span may end between two classes, and it then keeps to the lower. */
static bool grow_in_place(struct tc_span *span, size_t least, size_t most)
{
    if (!tc_span_grow(span, least, most))
        return false;
    if (tc_span_usable(span) < TC_CACHED_MAX)
        shrink_to(span, tc_class_size(tc_medium_class_of(tc_span_usable(span) + 1) - 1));
    return true;
}

static bool dirty_span_would_hold(const struct tc_cache *cache, size_t size)
{
    const struct tc_space *space = cache ? cache->arena->space : tc_spaces;
    return tc_lists_next(&space->dirty_spans, tc_list_of(size) + 1) < TC_LISTS;
}

/* mremap leaves a hole, so less than a region is copied instead. */
static bool grow(struct tc_cache *cache, struct tc_span *span, size_t size)
{
    size_t least = span_size_for(span, size);
    size_t most = span_size_for(span, size + tc_heap_spare_for(tc_span_usable(span), size));
    if (tc_span_state(span) == TC_SPAN_MEDIUM) {
        bool huge = tc_heap_is_huge(size);
        if (!huge && grow_in_place(span, least, most))
            return true;
        bool mappings_allowed = tc_load(&tc_options.mmap_threshold) != PTRDIFF_MAX;
        if (span->size < TC_REGION || !mappings_allowed || !tc_huge_can_remap(span) ||
            (!huge && dirty_span_would_hold(cache, most) &&
             tc_range_looks_filled(tc_span_block(span), span->requested)))
            return false;
    }
    return tc_huge_remap(span, most) || (most > least && tc_huge_remap(span, least));
}

void *tc_heap_resize(struct tc_cache *cache, const struct tc_block *block, size_t size)
{
    if (tc_block_is_small(block))
        return tc_small_size_suits(size, block->size) ? block->start : NULL;
    struct tc_span *span = block->span;
    tc_assert(tc_gate_depth > 0);
    if (size >= TC_SIZE_MAX || !tc_heap_claim(span, block->base))
        return NULL;
    bool resized = size <= tc_span_usable(span) ? shrink(span, size) : grow(cache, span, size);
    void *start = tc_heap_hand_out(span, resized ? size : span->requested);
    tc_upkeep_review(block->room);
    return resized ? start : NULL;
}

/* A huge block does not grow, since mremap might move it. */
void tc_heap_stretch(const struct tc_block *block, size_t least, size_t most)
{
    struct tc_span *span = block->span;
    if (!tc_heap_claim(span, block->base))
        return;
    size_t least_pages = span_size_for(span, least);
    size_t most_pages = span_size_for(span, most);
    if (span->size > most_pages)
        shrink_to(span, most);
    else if (span->size < most_pages && tc_span_state(span) == TC_SPAN_MEDIUM &&
             !tc_heap_is_huge(least))
        grow_in_place(span, tc_max(least_pages, span->size),
                      tc_max(least_pages, tc_min(most_pages, TC_MEDIUM_MAX)));
    tc_heap_hand_out(span, tc_min(least, span->requested));
    tc_upkeep_review(block->room);
}

/* Programs shrink their blocks in order to recover from a shortage. */
void *tc_heap_keep(const struct tc_block *block, size_t size)
{
    struct tc_span *span = block->span;
    if (tc_block_is_small(block) || size > block->room || !tc_heap_claim(span, block->base))
        return NULL;
    if (span->size > span_size_for(span, size))
        shrink_to(span, size);
    return tc_heap_hand_out(span, size);
}
