/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A call of the program's, as a report tells of it. */
#ifndef TC_TRACE_EVENT_H
#define TC_TRACE_EVENT_H

#include "trace/stacks.h"

/* The function that the program called. Those that allocate come first. */
enum tc_call {
    TC_CALL_MALLOC,
    TC_CALL_CALLOC,
    TC_CALL_ALIGNED_ALLOC,
    TC_CALL_MEMALIGN,
    TC_CALL_POSIX_MEMALIGN,
    TC_CALL_VALLOC,
    TC_CALL_PVALLOC,
    TC_CALL_NEW,
    TC_CALL_NEW_ARRAY,
    TC_CALL_HEAP_MALLOC,
    TC_CALL_HEAP_CALLOC,
    TC_CALL_HEAP_ALIGNED_ALLOC,
    TC_CALL_MALLOCX,
    TC_CALL_RALLOCX,
    TC_CALL_XALLOCX,
    TC_CALL_REALLOC,
    TC_CALL_FREE,
    TC_CALL_FREE_SIZED,
    TC_CALL_FREE_ALIGNED_SIZED,
    TC_CALL_DELETE,
    TC_CALL_DELETE_ARRAY,
    TC_CALL_HEAP_RESET,
    TC_CALL_HEAP_DESTROY,
    TC_CALL_DALLOCX,
    TC_CALL_SDALLOCX,
    TC_CALL_SALLOCX, /* from here on, they only look at a block */
    TC_CALL_SHOULD_MOVE,
    TC_CALL_PACKED_COPY,
    TC_CALL_USABLE_SIZE,
};

#define TC_CALL_BITS 5
#define TC_ALLOCATING_CALL_BITS 4
_Static_assert(TC_CALL_REALLOC < 1 << TC_ALLOCATING_CALL_BITS, "the ledger has no bit to spare");
_Static_assert(TC_CALL_USABLE_SIZE < 1 << TC_CALL_BITS, "records keep a call in this many bits");

/* The thread is zero if the event is unknown, or if nobody asked for it to be traced. */
struct tc_event {
    enum tc_call call;
    uint32_t thread;
    tc_stack stack;
} __attribute__((aligned(8))); /* or gcc passes it in registers by way of memory, and stalls */

const char *tc_call_name(enum tc_call call);

TC_INLINE bool tc_call_is_delete(enum tc_call call)
{
    return call == TC_CALL_DELETE || call == TC_CALL_DELETE_ARRAY;
}

#endif
