/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Where the exported functions go when their fast paths will not do. These start
 * the process and the thread if need be, check the arguments, and call the heap.
 */
#ifndef TC_API_SLOW_H
#define TC_API_SLOW_H

#include "api/variants.h"
#include "trace/event.h"

/* For a slow path elsewhere: what each of the others does first. */
void tc_slow_begin(enum tc_call call);

/* These return NULL and set ENOMEM on failure. */
void *tc_slow_alloc(size_t size, enum tc_call call);
void *tc_slow_alloc_zeroed(size_t size);
void *tc_slow_alloc_aligned(size_t size, size_t alignment, enum tc_call call);
void *tc_slow_realloc(void *p, size_t size);

void tc_slow_free(void *p, enum tc_call call);
/* An alignment of 1 stands for none. */
void tc_slow_free_sized(void *p, size_t size, size_t alignment, enum tc_call call);

size_t tc_slow_usable_size(void *p);

TC_INLINE void *tc_alloc_for(size_t size, enum tc_call call)
{
    void *block;
    return tc_likely(tc_fast_alloc(size, &block)) ? block : tc_slow_alloc(size, call);
}

/* What memalign makes of any alignment up to 2^63. */
TC_INLINE size_t tc_memalign_alignment(size_t alignment)
{
    return (size_t)2 << tc_highest_bit(tc_max(alignment, TC_ALIGNMENT) - 1);
}

/* The alignment is a power of two. */
TC_INLINE void *tc_alloc_aligned_for(size_t size, size_t alignment, enum tc_call call)
{
    void *block;
    if (tc_likely(tc_fast_alloc_aligned(size, alignment, &block)))
        return block;
    return tc_slow_alloc_aligned(size, alignment, call);
}

TC_INLINE void tc_free_for(void *p, enum tc_call call)
{
    if (tc_unlikely(!tc_fast_free(p)) && p)
        tc_slow_free(p, call);
}

#endif
