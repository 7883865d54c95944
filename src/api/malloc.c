/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* malloc, free, calloc, realloc and their relatives. */
#include "api/names.h"
#include "api/slow.h"
#include "api/startup.h"
#include "debug/debug.h"
#include "heap/exchange.h"

#include <string.h>

const char tc_anchor_malloc;

TC_ENTRY void *TC_NAME(malloc)(size_t size)
{
    return tc_alloc_for(size, TC_CALL_MALLOC);
}

TC_ENTRY void TC_NAME(free)(void *p)
{
    tc_free_for(p, TC_CALL_FREE);
}

TC_ENTRY void TC_NAME(free_sized)(void *p, size_t size)
{
    if (tc_unlikely(!tc_fast_free_sized(p, size)))
        tc_slow_free_sized(p, size, 1, TC_CALL_FREE_SIZED);
}

TC_ENTRY void TC_NAME(free_aligned_sized)(void *p, size_t alignment, size_t size)
{
    size_t mask = alignment - 1;
    size_t last_byte = (size - 1) | mask;
    if (tc_unlikely(last_byte >= TC_SMALL_MAX || ((alignment | (uintptr_t)p) & mask) ||
                    !tc_fast_free_sized(p, last_byte + 1)))
        tc_slow_free_sized(p, size, alignment, TC_CALL_FREE_ALIGNED_SIZED);
}

/* The product, or a size that no request can have. */
TC_INLINE size_t array_size(size_t count, size_t size)
{
    size_t total;
    return tc_unlikely(__builtin_mul_overflow(count, size, &total)) ? SIZE_MAX : total;
}

TC_ENTRY void *TC_NAME(calloc)(size_t count, size_t size)
{
    void *block;
    size = array_size(count, size);
    if (tc_likely(tc_fast_alloc(size, &block)))
        return memset(block, 0, size);
    return tc_slow_alloc_zeroed(size);
}

/* Moves a live, ordinary block to a size that is not zero. `entry` is the one for its address. */
static TC_SLOW void *move_to_small(void *p, size_t size, size_t usable,
                                   const struct tc_slab_entry *entry)
{
    void *block;
    if (!tc_fast_alloc(size + tc_heap_spare_for(usable, size), &block))
        return tc_slow_realloc(p, size);
    memcpy(block, p, tc_min(size, usable));
    if (tc_unlikely(!tc_fast_is_block(entry, p) || !tc_fast_push(entry, p)))
        tc_slow_free(p, TC_CALL_REALLOC);
    return block;
}

TC_INLINE void *resize_small(void *p, size_t size, size_t usable, const struct tc_slab_entry *entry)
{
    return tc_likely(tc_small_size_suits(size, usable)) ? p : move_to_small(p, size, usable, entry);
}

static TC_SLOW void *resize_by_slab(void *p, size_t size, const struct tc_slab_entry *entry)
{
    size_t usable = tc_debug_blocks_wanted() ? 0 : tc_live_size_by_slab(entry, p);
    return usable ? resize_small(p, size, usable, entry) : tc_slow_realloc(p, size);
}

static TC_SLOW void *resize_other(void *p, size_t size, const struct tc_slab_entry *entry)
{
    if (!p)
        return tc_alloc_for(size, TC_CALL_REALLOC);
    struct tc_span *span = tc_heap_live_span(p);
    if (tc_unlikely(!size))
        return tc_slow_realloc(p, size);
    if (tc_unlikely(!span))
        return resize_by_slab(p, size, entry);
    if (tc_unlikely(!tc_heap_span_suits(span, size)))
        return size <= tc_min(tc_span_usable(span), TC_SMALL_MAX)
                   ? move_to_small(p, size, size, entry)
                   : tc_slow_realloc(p, size);
    tc_store(&span->requested, size);
    return p;
}

TC_ENTRY void *TC_NAME(realloc)(void *p, size_t size)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    if (tc_unlikely(!tc_fast_is_live(entry, p) || !size))
        return resize_other(p, size, entry);
    return resize_small(p, size, tc_fast_usable_size(entry), entry);
}

/* By a real call, as in glibc: Valgrind replaces realloc, and not this function. */
TC_EXPORT void *TC_NAME(reallocarray)(void *p, size_t count, size_t size)
{
    void *(*reallocate)(void *, size_t) = TC_NAME(realloc);
    tc_opaque(reallocate);
    return reallocate(p, array_size(count, size));
}

TC_ENTRY size_t TC_NAME(malloc_usable_size)(void *p)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    return tc_fast_is_block(entry, p) ? tc_fast_usable_size(entry) : tc_slow_usable_size(p);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names */
TC_ALIAS(cfree, free);
/* In musl these name a private heap, which it uses under locks that fork takes after ours. */
#if TC_GLIBC
TC_ALIAS(__libc_malloc, malloc);
TC_ALIAS(__libc_free, free);
TC_ALIAS(__libc_calloc, calloc);
TC_ALIAS(__libc_realloc, realloc);
#endif
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

TC_GPERFTOOLS_ALIAS(tc_malloc, malloc);
TC_GPERFTOOLS_ALIAS(tc_malloc_skip_new_handler, malloc);
TC_GPERFTOOLS_ALIAS(tc_free, free);
TC_GPERFTOOLS_ALIAS(tc_cfree, free);
TC_GPERFTOOLS_ALIAS(tc_free_sized, free_sized);
TC_GPERFTOOLS_ALIAS(tc_free_aligned_sized, free_aligned_sized);
TC_GPERFTOOLS_ALIAS(tc_calloc, calloc);
TC_GPERFTOOLS_ALIAS(tc_realloc, realloc);
TC_GPERFTOOLS_ALIAS(tc_malloc_size, malloc_usable_size);
