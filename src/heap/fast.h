/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The fast paths. They are inlined into the exported functions, and have no
 * call, lock, atomic operation or stack frame. Each either does the whole job or
 * changes nothing, so that its caller can jump to a slow path.
 */
#ifndef TC_HEAP_FAST_H
#define TC_HEAP_FAST_H

#include "cache/cache.h"

/* `top` moves first, so that all below it can be taken back (cache/takeback.h). */
TC_INLINE bool tc_fast_alloc(size_t size, void **block)
{
    struct tc_bins *bins = tc_thread_bins;
    if (tc_unlikely(size >= tc_load_plain(&bins->limit)))
        return false;
    size_t cls = tc_class_of(size);
    void **top = (void **)((uintptr_t)bins->top[cls] - sizeof *top);
    /* tc_opaque stops gcc from spending an instruction on an address that these accesses share. */
    tc_opaque(cls);
    tc_store_trailing(&bins->top[cls], top);
    tc_compiler_barrier();
    tc_opaque(cls);
    *block = tc_load_leading(&bins->head[cls]);
    if (tc_unlikely(!*block || --bins->countdown < 0)) {
        tc_opaque(top);
        tc_store_plain(&bins->top[cls], (void **)((uintptr_t)top + sizeof *top));
        return false;
    }
    tc_opaque(cls);
    tc_store_plain(&bins->head[cls], top[-1]);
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
    size_t offset = (uintptr_t)p - tc_load_plain(&entry->start);
    if (tc_unlikely(offset >= TC_SLAB_MAX))
        return false;
    if (TC_VARIANT_NO_CHECKS ? !tc_load_leading(&entry->bound)
                             : tc_unlikely((uint32_t)offset * tc_load_plain(&entry->magic) >=
                                           tc_load_leading(&entry->bound)))
        return false;
    tc_compiler_barrier();
    return true;
}

TC_INLINE size_t tc_fast_usable_size(const struct tc_slab_entry *entry)
{
    return tc_classes[tc_load_plain(&entry->cls)].size;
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
    struct tc_bins *bins = tc_thread_bins;
    size_t cls = tc_load_plain(&entry->cls);
    void **top = bins->top[cls];
    tc_opaque(cls);
    if (tc_unlikely(top >= tc_load_plain(&bins->end[cls])))
        return false;
    if (!TC_VARIANT_NO_CHECKS) {
        uint64_t mark = tc_mark_for(p, tc_load_plain(&entry->key));
        if (tc_unlikely(*tc_mark_word(p) == mark))
            return false;
        *tc_mark_word(p) = mark;
    }
    tc_bin_push(bins, cls, top, p);
    return true;
}

/* The same behind a call, for TC_VARIANT_FREE_CALLS. */
bool tc_fast_push_called(const struct tc_slab_entry *entry, void *p);

/* The second tier: the same for a slab that is recast or purged, or has no entry. The block must
 * hold `least` bytes. */
bool tc_fast_free_by_slab(void *p, size_t least);

TC_INLINE bool tc_fast_free(void *p)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    return tc_likely(tc_fast_is_block(entry, p)) &&
           (TC_VARIANT_FREE_CALLS ? tc_fast_push_called(entry, p) : tc_fast_push(entry, p));
}

/* Frees a small block if the size is one that it can have been asked for with. */
TC_INLINE bool tc_fast_free_sized(void *p, size_t size)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    return tc_likely(tc_fast_is_block(entry, p)) &&
           tc_likely(tc_small_size_fits(size, tc_fast_usable_size(entry))) &&
           tc_fast_push(entry, p);
}

#endif
