/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The side heap's slabs and spans. */
#include "heap/side.h"

#include "span/mappings.h"
#include "span/resident.h"
#include "sys/memory.h"

#include <string.h>

static struct {
    bool used;
    /* Every span record that it has taken. One is complete once it names TC_SIDE_SPACE. */
    struct tc_pile spans;
    struct tc_span *spare_spans; /* those of them whose blocks have been unmapped */
    struct tc_slab *current[TC_CLASSES];
    struct tc_side_blocks free_blocks;
    struct tc_stash records[TC_RECORD_KINDS];
    uint64_t slabs_made;
} side;

/* Makes sure that there is a spare span record. */
static bool reserve_span(void)
{
    struct tc_stash *stash = &side.records[TC_SPAN_RECORD];
    if (!side.spare_spans && tc_stash_reserve(stash, TC_SPAN_RECORD, 1) &&
        tc_pile_push(&side.spans, &stash->first, sizeof(void *))) {
        side.spare_spans = tc_stash_take(stash);
        side.spare_spans->next = NULL;
    }
    return side.spare_spans;
}

/* A BUSY span that names no space, or NULL. */
static struct tc_span *map_span(size_t size, size_t alignment)
{
    if (!reserve_span() || !tc_resident_reserve(size))
        return NULL;
    char *start = tc_memory_map_aligned(size, alignment);
    if (!start || !tc_pagemap_prepare(start, size)) {
        if (start)
            tc_memory_unmap(start, size);
        tc_resident_cancel(size);
        return NULL;
    }
    tc_resident_confirm(size);
    struct tc_span *span = side.spare_spans;
    side.spare_spans = span->next;
    tc_span_open(span, TC_NO_SPACE, start, size, false);
    tc_pagemap_set_range(start, size, span);
    return span;
}

/* What the kernel will not unmap stays, for the heap to take over as free. */
static void unmap_span(struct tc_span *span)
{
    tc_store(&span->space, TC_NO_SPACE);
    tc_span_set_state(span, TC_SPAN_BUSY);
    if (!tc_memory_unmap(span->start, span->size)) {
        tc_store(&span->may_have_advice, false);
        tc_memory_reset_advice(span->start, span->size);
        tc_store_release(&span->space, TC_SIDE_SPACE);
        return;
    }
    tc_resident_remove(span->size);
    tc_span_set_state(span, TC_SPAN_SPARE);
    span->next = side.spare_spans;
    side.spare_spans = span;
}

static struct tc_slab *new_slab(size_t cls)
{
    /* The arenas count their slabs up from zero, so these count down. */
    uint64_t serial = --side.slabs_made;
    unsigned kind = tc_slab_record_kind(tc_classes[cls].blocks);
    struct tc_span *span = tc_stash_reserve(&side.records[kind], kind, 1)
                               ? map_span(tc_classes[cls].slab_size, TC_SLAB_UNIT)
                               : NULL;
    if (!span)
        return NULL;
    struct tc_slab *slab = tc_stash_take(&side.records[kind]);
    tc_slab_open(slab, span, cls, serial);
    return slab;
}

static void *alloc_small(size_t cls, size_t zeroed_bytes)
{
    char *block;
    if (tc_pile_pop(&side.free_blocks.of_class[cls], &block, sizeof block)) {
        /* A child must not find it on the pile without its mark. */
        tc_store_release(tc_mark_word(block), 0);
        return memset(block, 0, zeroed_bytes);
    }
    struct tc_slab *slab = side.current[cls];
    if (!slab || !slab->free)
        slab = side.current[cls] = new_slab(cls);
    if (!slab)
        return NULL;
    block = tc_slab_carve(slab, 1);
    tc_store_release(&slab->span->space, TC_SIDE_SPACE);
    return block;
}

void *tc_side_alloc(const struct tc_request *request)
{
    if ((request->size | request->alignment) >= TC_SIZE_MAX)
        return NULL;
    tc_assert(tc_gate_is_closed());
    tc_store(&side.used, true);
    size_t size = tc_max(request->size + request->spare, 1);
    size_t aligned_size = tc_round_up(size, request->alignment);
    if (aligned_size <= TC_SMALL_MAX && !request->as_span)
        return alloc_small(tc_class_of(aligned_size), request->zeroed ? size : 0);

    size_t mapped = tc_round_up(tc_heap_span_size_for(size), tc_page_size);
    struct tc_span *span = map_span(mapped, request->alignment);
    if (!span)
        return NULL;
    if (tc_heap_is_huge(size) && !request->as_span)
        tc_span_set_state(span, TC_SPAN_HUGE);
    void *block = tc_heap_hand_out(span, request->size);
    tc_store_release(&span->space, TC_SIDE_SPACE);
    return block;
}

bool tc_side_takes(const struct tc_block *block)
{
    return block->kind == TC_ORDINARY &&
           (tc_block_is_small(block) || tc_load(&block->span->space) == TC_SIDE_SPACE);
}

bool tc_side_free(const struct tc_block *block)
{
    if (!tc_heap_claim_block(block))
        return false;
    tc_store(&side.used, true);
    /* With no memory for the pile, the block is never used again. */
    if (tc_block_is_small(block))
        tc_pile_push(&side.free_blocks.of_class[block->cls], &block->base, sizeof block->base);
    else
        unmap_span(block->span);
    return true;
}

static void hand_over_span(struct tc_span *span)
{
    enum tc_span_state state = tc_span_state(span);
    if (state == TC_SPAN_SPARE) {
        tc_stash_put(&side.records[TC_SPAN_RECORD], TC_SPAN_RECORD, span);
    } else if (span->space == TC_SIDE_SPACE) {
        tc_span_enter(tc_spaces, span, state == TC_SPAN_BUSY ? TC_SPAN_DIRTY : state);
        if (state == TC_SPAN_SLAB)
            tc_arena_adopt_slab(tc_arenas, span->slab);
    }
}

void tc_side_hand_over(struct tc_side_blocks *blocks)
{
    void *item;
    if (!side.used)
        return;
    while (tc_pile_pop(&side.spans, &item, sizeof item))
        hand_over_span(item);
    *blocks = side.free_blocks;
    memset(&side.free_blocks, 0, sizeof side.free_blocks);
    memset(side.current, 0, sizeof side.current);
    side.spare_spans = NULL;
    side.used = false;
}

size_t tc_side_flush(struct tc_side_blocks *blocks)
{
    size_t bytes = 0;
    void *block;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        while (tc_pile_pop(&blocks->of_class[cls], &block, sizeof block)) {
            tc_arena_flush(NULL, cls, &block, 1);
            bytes += tc_classes[cls].size;
        }
    }
    return bytes;
}

void tc_side_after_fork(void)
{
    if (!side.used)
        return;
    side.spare_spans = NULL;
    memset(side.current, 0, sizeof side.current);
    memset(side.records, 0, sizeof side.records);
}
