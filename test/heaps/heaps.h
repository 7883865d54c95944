/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tests of user heaps share. The library's functions are found when it is preloaded. */
#ifndef TEST_HEAPS_HEAPS_H
#define TEST_HEAPS_HEAPS_H

#include "support/queries.h"

#pragma weak tcalloc_check_leaks
#pragma weak tcalloc_heap_aligned_alloc
#pragma weak tcalloc_heap_calloc
#pragma weak tcalloc_heap_create
#pragma weak tcalloc_heap_destroy
#pragma weak tcalloc_heap_live_bytes
#pragma weak tcalloc_heap_malloc
#pragma weak tcalloc_heap_realloc
#pragma weak tcalloc_heap_reset
#pragma weak tcalloc_packed_copy
#pragma weak tcalloc_profile_dump
#pragma weak tcalloc_should_move

static inline tcalloc_heap *new_heap(void)
{
    tcalloc_heap *heap = tcalloc_heap_create();
    CHECK(heap != NULL);
    return heap;
}

static inline void *filled_in(tcalloc_heap *heap, size_t size, int byte)
{
    void *block = tcalloc_heap_malloc(heap, size);
    CHECK(block != NULL);
    return memset(block, byte, size);
}

/* Makes calls enough for this thread to own the heap's shard, if that has had no owner yet. */
static inline void become_owner(tcalloc_heap *heap)
{
    for (int i = 0; i < 1000; i++)
        ALLOC(free)(filled_in(heap, 16, 1));
}

#endif
