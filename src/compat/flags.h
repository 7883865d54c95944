/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flags of mallocx and its relatives, as jemalloc's header lays them out. */
#ifndef TC_COMPAT_FLAGS_H
#define TC_COMPAT_FLAGS_H

#include "api/startup.h"
#include "block/calls.h"
#include "block/promise.h"

#define TC_FLAG_ALIGNMENT 0x3fU /* its logarithm */
#define TC_FLAG_ZERO 0x40U
#define TC_FLAG_CACHE 0xfff00U
#define TC_FLAG_ARENA_SHIFT 20 /* its index and one, or zero for none */

/* The choice of cache changes nothing that a program can rely on, so it needs no slow path. */
TC_INLINE bool tc_flags_are_plain(int flags)
{
    return !((unsigned)flags & ~TC_FLAG_CACHE);
}

TC_INLINE size_t tc_flags_alignment(int flags)
{
    return tc_max((size_t)1 << ((unsigned)flags & TC_FLAG_ALIGNMENT), TC_ALIGNMENT);
}

/* What nallocx gives. */
TC_INLINE size_t tc_size_for_flags(size_t size, int flags)
{
    tc_started_cache();
    return tc_promise_ask(size, tc_flags_alignment(flags));
}

#endif
