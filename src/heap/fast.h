/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The fast paths, which have no call or lock. Those for small blocks are inlined into
 * the exported functions with no stack frame, and those for spans into the functions that these
 * jump to. Each either does the whole job or changes nothing, so that its caller can jump to a slow
 * path.
 */
#ifndef TC_HEAP_FAST_H
#define TC_HEAP_FAST_H

#include "heap/heap.h"

TC_INLINE bool tc_fast_alloc(size_t size, void **block)
{
    struct tc_bins *bins = tc_thread_bins;
    if (tc_unlikely(size >= tc_load_plain(&bins->limit)) ||
        tc_unlikely(!tc_bin_pop(bins, tc_bin_at(bins, tc_code_of(size)), block)))
        return false;
    *tc_mark_word(*block) = 0;
    return true;
}

/* The alignment is a power of two. A size of zero wraps, and so goes the slow way. */
TC_INLINE bool tc_fast_alloc_aligned(size_t size, size_t alignment, void **block)
{
    size_t last_byte = (size - 1) | (alignment - 1);
    return tc_likely(last_byte < TC_SMALL_MAX) && tc_fast_alloc(last_byte + 1, block);
}

/* Whether `p` starts a carved block of the slab in its slab map entry. Does not touch `p`. */
TC_INLINE bool tc_fast_is_block(const struct tc_slab_entry *entry, const void *p)
{
    if (tc_unlikely(!tc_is_whole_blocks_before(p, tc_load_plain(&entry->end),
                                               tc_load_leading(&entry->inverse))))
        return false;
    tc_compiler_barrier();
    return true;
}

TC_INLINE size_t tc_fast_usable_size(const struct tc_slab_entry *entry)
{
    /* As an offset in bytes, the code needs no shift here either. */
    size_t offset = tc_load_plain(&entry->code) * (sizeof *tc_classes / TC_WORDS_IN_BIN);
    return ((const struct tc_class *)((const char *)tc_classes + offset))->size;
}

/* Whether `p` is a live small block, as far as the slab map can tell. */
TC_INLINE bool tc_fast_is_live(const struct tc_slab_entry *entry, void *p)
{
    return tc_likely(tc_fast_is_block(entry, p)) &&
           tc_likely(*tc_mark_word(p) != tc_mark_for(p, tc_load_plain(&entry->key)));
}

/* Caches a block that has passed tc_fast_is_block, unless it is free already. */
TC_INLINE bool tc_fast_push(const struct tc_slab_entry *entry, void *p)
{
    struct tc_bin *bin = tc_bin_at(tc_thread_bins, tc_load_plain(&entry->code));
    void **top = bin->top;
    if (tc_unlikely(top >= tc_load_plain(&bin->end)))
        return false;
    uint64_t mark = tc_mark_for(p, tc_load_plain(&entry->key));
    if (tc_unlikely(*tc_mark_word(p) == mark))
        return false;
    *tc_mark_word(p) = mark;
    tc_bin_push(bin, top, p);
    return true;
}

TC_INLINE bool tc_fast_free(void *p)
{
    const struct tc_slab_entry *entry = tc_first_map_entry(p);
    return tc_likely(tc_fast_is_block(entry, p)) && tc_fast_push(entry, p);
}

/* Frees a small block if the size is one that it can have been asked for with. */
TC_INLINE bool tc_fast_free_sized(void *p, size_t size)
{
    const struct tc_slab_entry *entry = tc_first_map_entry(p);
    return tc_likely(tc_fast_is_block(entry, p)) &&
           tc_likely(tc_small_size_fits(size, tc_fast_usable_size(entry))) &&
           tc_fast_push(entry, p);
}

/* Fails for a small size. The alignment is a power of two; any such block starts a cache line. */
TC_INLINE bool tc_fast_alloc_medium(size_t size, size_t alignment, void **block)
{
    struct tc_bins *bins = tc_thread_bins;
    if (size <= TC_SMALL_MAX || tc_unlikely(tc_load_plain(&bins->limit) <= TC_SMALL_MAX))
        return false;
    struct tc_bin *bin = tc_span_bin_for_request(bins, size);
    void *span = tc_load_plain(&bin->head);
    if ((alignment > TC_CACHE_LINE && !(span && tc_is_aligned(tc_span_block(span), alignment))) ||
        tc_unlikely(!tc_bin_pop(bins, bin, &span)))
        return false;
    *block = tc_heap_hand_out_for((size_t)(bin - bins->of), span, size);
    return true;
}

/*
 * Caches the block that tc_heap_live_span found. With several threads this alone has an atomic
 * operation, so that of two frees at the same instant only one succeeds.
 */
TC_INLINE bool tc_fast_free_span(struct tc_span *span, const void *p)
{
    struct tc_bins *bins = tc_thread_bins;
    uint8_t number = tc_load(&span->bin); /* zero names a bin too, but then the claim fails */
    struct tc_bin *bin = &bins->of[number];
    void **top = bin->top;
    /* While the gate is closed, an earlier free of the block may have been put off. */
    if (tc_unlikely(top >= tc_load_plain(&bin->end) || tc_gate_is_closed()))
        return false;
    uint8_t claimed = tc_heap_claim(span, p);
    if (tc_unlikely(!claimed))
        return false;
    /* Until the claim, another thread could resize the block, or put a new one in its place. */
    if (tc_unlikely(claimed != number || !tc_span_bin_takes(bins, number, span))) {
        tc_store_release(&span->bin, claimed);
        return false;
    }
    tc_span_set_state(span, TC_SPAN_CACHED);
    tc_bin_push(bin, top, span);
    return true;
}

#endif
