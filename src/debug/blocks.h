/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Allocating, freeing and resizing debug blocks. A debug block is an ordinary one
 * with the program's pointer some way into it, so every fast path turns it down.
 * The callers hold no lock.
 */
#ifndef TC_DEBUG_BLOCKS_H
#define TC_DEBUG_BLOCKS_H

#include "debug/debug.h"
#include "debug/evidence.h"
#include "heap/heap.h"

/* NULL if memory has run out. */
void *tc_debug_alloc(struct tc_cache *cache, const struct tc_request *request,
                     struct tc_event event);

/* This kind's part in the program's calls; see block/kinds.h. */
struct tc_event tc_debug_check(const struct tc_block *block, enum tc_call call);
bool tc_debug_has_size(const struct tc_block *block, size_t size, size_t alignment,
                       enum tc_call call);
bool tc_debug_free(const struct tc_block *block, struct tc_event event);
void *tc_debug_resize(const struct tc_block *block, size_t size, struct tc_event event);
void tc_debug_stretch(const struct tc_block *block, size_t least, size_t most,
                      struct tc_event event);
struct tc_history tc_debug_history(const struct tc_block *block);

/* Marks a live block as an expected leak. False if it has just been freed. */
bool tc_debug_expect_leak(const struct tc_block *block);

/* The call that the thread is in, with its stack if traces are on. */
TC_INLINE struct tc_event tc_debug_event(enum tc_call call)
{
    bool traced = tc_load(&tc_options.stack_depth) && tc_debug_is_on();
    return (struct tc_event){call, tc_self_thread(), traced ? tc_stack_capture(TC_THIS_FRAME) : 0};
}

#endif
