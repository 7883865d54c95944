/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Allocating, freeing and resizing debug blocks. A debug block is an ordinary one
 * with the program's pointer some way into it, so every fast path turns it down.
 * The callers hold no lock.
 */
#ifndef TC_DEBUG_BLOCKS_H
#define TC_DEBUG_BLOCKS_H

#include "debug/ledger.h"
#include "heap/heap.h"

/* Whether there has ever been a debug block. Until then the rest of this need not be asked. */
TC_INLINE bool tc_debug_blocks_exist(void)
{
    return tc_unlikely(tc_load(&tc_ledger));
}

/* Makes the kind of block that is wanted now. On failure, NULL and ENOMEM. */
void *tc_debug_alloc(size_t size, size_t alignment, bool zeroed, size_t spare, enum tc_call call);

/* These take a block of either kind, and report any other pointer. */
void tc_debug_free(void *p, enum tc_call call);
size_t tc_debug_usable_size(void *p);

/* Whether `p` is a live ordinary block, which the next two leave to the heap. */
bool tc_debug_is_ordinary(void *p);

void tc_debug_free_sized(void *p, size_t size, size_t alignment, enum tc_call call);
/* The size is not zero. */
void *tc_debug_realloc(void *p, size_t size);

/* Marks the live debug block around `p` as an expected leak. False if there is none. */
bool tc_debug_expect_leak(void *p);

#endif
