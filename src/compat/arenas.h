/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The numbers by which a program names jemalloc's arenas and explicit caches.
 *
 * The first few indices are jemalloc's automatic arenas, and all name the ordinary heap. Each of
 * the others is a tcalloc_heap, or free. The tables change by atomic operations alone.
 */
#ifndef TC_COMPAT_ARENAS_H
#define TC_COMPAT_ARENAS_H

#include "base/atomic.h"
#include "tcalloc.h"

/* jemalloc's MALLCTL_ARENAS_ALL. */
#define TC_ALL_INDICES 4096
/* What the twelve bits in the flags can name, beside "none". */
#define TC_INDICES 4095

extern TC_HIDDEN tcalloc_heap *tc_index_heaps[TC_INDICES];

size_t tc_indices_automatic(void);
/* One more than the highest index that has been in use. */
size_t tc_indices_limit(void);

/* NULL unless the index is that of a created arena. */
TC_INLINE tcalloc_heap *tc_index_heap(size_t index)
{
    return index < TC_INDICES ? tc_load_acquire(&tc_index_heaps[index]) : NULL;
}

/* Zero for NULL, and for a heap that was not made as an arena. */
size_t tc_index_of(const tcalloc_heap *heap);

/* These return zero, or mallctl's error. */
int tc_index_create(uint64_t *index);
int tc_index_destroy(size_t index);

/* An explicit cache is only a number: its blocks pass through the calling thread's cache. */
int tc_cache_id_create(uint64_t *id);
bool tc_cache_id_exists(size_t id);
void tc_cache_id_destroy(size_t id);

#endif
