/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Allocating, freeing and resizing in every tier. `cache` is this thread's, or
 * NULL if it has none. A failed allocation returns NULL, and nothing changes errno.
 * The callers hold no lock, and are inside the gate unless the function is inline.
 */
#ifndef TC_HEAP_HEAP_H
#define TC_HEAP_HEAP_H

#include "cache/gate.h"
#include "cache/spans.h"
#include "heap/block.h"
#include "span/advice.h"
#include "span/audit.h"
#include "tcalloc.h"

/* No request above this can succeed, and no sum of a few such sizes can wrap. */
#define TC_SIZE_MAX ((size_t)1 << TC_ADDRESS_BITS)

struct tc_request {
    size_t size;
    size_t alignment; /* a power of two */
    bool zeroed;
    bool exact;         /* its usable size must be tc_heap_size_for's, which `spare` makes up */
    bool as_span;       /* a medium one, whatever its size; aligned to a page, it fills that */
    size_t spare;       /* bytes to add if memory allows, for a block that is growing */
    tcalloc_heap *heap; /* the user heap that it is for, or NULL; only block/ looks at it */
};

/* The least usable size of an ordinary block, however it is made; zero if none can be had. */
size_t tc_heap_size_for(size_t size, size_t alignment);

/* The same for a block that is a span. nallocx relies on no span's size lying between two such. */
TC_INLINE size_t tc_heap_span_size_for(size_t size)
{
    return size <= TC_CACHED_MAX ? tc_class_size(tc_medium_class_of(tc_max(size, 1)))
                                 : tc_round_up(size, TC_PAGE);
}

/* Sets up the layers below. Called once, before anything else. */
void tc_heap_init(void);

void *tc_heap_alloc(struct tc_cache *cache, const struct tc_request *request);

/* Takes a block as tc_heap_locate describes it. False if another thread has just freed it. */
bool tc_heap_free(struct tc_cache *cache, const struct tc_block *block);

/* Resizes a block without copying it, if that is possible and wise. Else NULL. */
void *tc_heap_resize(struct tc_cache *cache, const struct tc_block *block, size_t size);

/* Brings a medium or huge block to between `least` and `most` bytes, if it can stay in place. */
void tc_heap_stretch(const struct tc_block *block, size_t least, size_t most);

/* Frees a live medium block in which so many bytes have been purged. */
void tc_heap_free_part_purged(struct tc_span *span, size_t purged);

/* For a block that found no memory to move to: itself, if it can stand for `size`; else NULL. */
void *tc_heap_keep(const struct tc_block *block, size_t size);

/*
 * A block that grows by small steps gets room for more, so that the bytes copied
 * stay in proportion to its final size. A program that takes large steps has a
 * policy of its own, and gets nothing extra.
 */
TC_INLINE size_t tc_heap_spare_for(size_t usable, size_t size)
{
    return size > usable ? tc_excess(usable + usable / TC_GROWTH_SHARE, size) : 0;
}

/* Whether a request of this size gets a mapping of its own. */
bool tc_heap_is_huge(size_t size);

/* From outside the gate, after a request has failed. Returns whether to try it again. */
bool tc_heap_call_limit_handler(size_t size);
tcalloc_limit_handler tc_heap_set_limit_handler(tcalloc_limit_handler handler);

/* Checks every invariant. It needs every lock. */
struct tc_damage tc_heap_audit(void);

/* Makes a span a live block, which free may put in this bin. A huge one has its state already. */
TC_INLINE void *tc_heap_hand_out_for(size_t bin, struct tc_span *span, size_t requested)
{
    tc_assert(requested <= tc_span_usable(span) && !span->free_in);
    tc_store(&span->requested, requested);
    if (tc_advice_expect(span, requested))
        bin = TC_NO_BIN;
    if (tc_span_state(span) != TC_SPAN_HUGE)
        tc_span_set_state(span, TC_SPAN_MEDIUM);
    tc_store_release(&span->bin, (uint8_t)bin);
    return tc_span_block(span);
}

/* The same for any span. Only the slow path of free resets advice, or unmaps a block. */
TC_INLINE void *tc_heap_hand_out(struct tc_span *span, size_t requested)
{
    bool plain = tc_span_state(span) != TC_SPAN_HUGE && !span->may_have_advice;
    return tc_heap_hand_out_for(plain ? tc_span_bin_for_size(tc_span_usable(span)) : TC_NO_BIN,
                                span, requested);
}

/*
 * Of the calls that free or resize the block at `start` at the same instant, one gets it. That one
 * gets the span's bin, and the others zero.
 */
TC_INLINE uint8_t tc_heap_claim(struct tc_span *span, const void *start)
{
    uint8_t bin = tc_load(&span->bin);
    if (tc_single_threaded())
        tc_store(&span->bin, 0);
    else
        bin = tc_exchange(&span->bin, 0);
    if (tc_likely(tc_span_block(span) == start) || !bin)
        return bin;
    tc_store_release(&span->bin, bin); /* the record has gone on to another block */
    return 0;
}

/* The same for a block of any tier, which a small one shows by getting its mark. */
TC_INLINE bool tc_heap_claim_block(const struct tc_block *block)
{
    if (!tc_block_is_small(block))
        return tc_heap_claim(block->span, block->base);
    uint64_t mark = tc_mark_for(block->base, block->key);
    if (tc_unlikely(*tc_mark_word(block->base) == mark))
        return false;
    *tc_mark_word(block->base) = mark;
    return true;
}

/* Whether `p` is a live, ordinary, medium or huge block in this span, which may be NULL. */
TC_INLINE bool tc_heap_is_live_span(const struct tc_span *span, const void *p)
{
    return span && tc_span_state(span) >= TC_SPAN_MEDIUM && tc_span_block(span) == p &&
           tc_load(&span->kind) == TC_ORDINARY;
}

/* The span of such a block, or NULL. */
TC_INLINE struct tc_span *tc_heap_live_span(const void *p)
{
    struct tc_span *span = tc_pagemap_get(p, 0);
    return tc_heap_is_live_span(span, p) ? span : NULL;
}

/* Frees the ordinary block that tc_heap_live_span found, unless that takes a wait or a report. */
bool tc_heap_try_free_span(struct tc_span *span, const void *p);

/* What is only a little too large stays so: it may be spare room, or about to grow again. */
TC_INLINE bool tc_heap_span_suits(const struct tc_span *span, size_t size)
{
    size_t usable = tc_span_usable(span);
    return size <= usable && (tc_likely(size >= usable - usable / 4) || size >= span->requested);
}

#endif
