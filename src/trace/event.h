/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A call of the program's, as a report tells of it. */
#ifndef TC_TRACE_EVENT_H
#define TC_TRACE_EVENT_H

#include "trace/stacks.h"

/* The function that the program called. */
enum tc_call {
    TC_CALL_MALLOC, /* or any other C function that allocates */
    TC_CALL_NEW,
    TC_CALL_NEW_ARRAY,
    TC_CALL_REALLOC,
    TC_CALL_FREE,
    TC_CALL_FREE_SIZED,
    TC_CALL_FREE_ALIGNED_SIZED,
    TC_CALL_DELETE,
    TC_CALL_DELETE_ARRAY,
    TC_CALL_USABLE_SIZE,
};

/* The thread is zero if the event is unknown, or if nobody asked for it to be traced. */
struct tc_event {
    enum tc_call call;
    uint32_t thread;
    tc_stack stack;
};

const char *tc_call_name(enum tc_call call);

TC_INLINE bool tc_call_is_delete(enum tc_call call)
{
    return call == TC_CALL_DELETE || call == TC_CALL_DELETE_ARRAY;
}

#endif
