/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of the calls. */
#include "trace/event.h"

const char *tc_call_name(enum tc_call call)
{
    static const char *const names[] = {
        [TC_CALL_MALLOC] = "malloc",
        [TC_CALL_CALLOC] = "calloc",
        [TC_CALL_ALIGNED_ALLOC] = "aligned_alloc",
        [TC_CALL_MEMALIGN] = "memalign",
        [TC_CALL_POSIX_MEMALIGN] = "posix_memalign",
        [TC_CALL_VALLOC] = "valloc",
        [TC_CALL_PVALLOC] = "pvalloc",
        [TC_CALL_NEW] = "operator new",
        [TC_CALL_NEW_ARRAY] = "operator new[]",
        [TC_CALL_HEAP_MALLOC] = "tcalloc_heap_malloc",
        [TC_CALL_HEAP_CALLOC] = "tcalloc_heap_calloc",
        [TC_CALL_HEAP_ALIGNED_ALLOC] = "tcalloc_heap_aligned_alloc",
        [TC_CALL_MALLOCX] = "mallocx",
        [TC_CALL_RALLOCX] = "rallocx",
        [TC_CALL_XALLOCX] = "xallocx",
        [TC_CALL_REALLOC] = "realloc",
        [TC_CALL_FREE] = "free",
        [TC_CALL_FREE_SIZED] = "free_sized",
        [TC_CALL_FREE_ALIGNED_SIZED] = "free_aligned_sized",
        [TC_CALL_DELETE] = "operator delete",
        [TC_CALL_DELETE_ARRAY] = "operator delete[]",
        [TC_CALL_HEAP_RESET] = "tcalloc_heap_reset",
        [TC_CALL_HEAP_DESTROY] = "tcalloc_heap_destroy",
        [TC_CALL_DALLOCX] = "dallocx",
        [TC_CALL_SDALLOCX] = "sdallocx",
        [TC_CALL_SALLOCX] = "sallocx",
        [TC_CALL_SHOULD_MOVE] = "tcalloc_should_move",
        [TC_CALL_PACKED_COPY] = "tcalloc_packed_copy",
        [TC_CALL_USABLE_SIZE] = "malloc_usable_size",
    };
    /* The tcalloc command passes what it has found in another process. */
    return (size_t)call < TC_COUNT_OF(names) ? names[call] : "an unknown function";
}
