/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The short way to a debug block and back, in line. In debug mode every call needs it, and each
 * function on the way is also a frame for the stack walk to pass. A failure changes nothing, and
 * leaves the call to block/calls.h.
 */
#ifndef TC_BLOCK_DEBUGGING_H
#define TC_BLOCK_DEBUGGING_H

#include "block/promise.h"
#include "debug/blocks.h"
#include "sample/sampler.h"
#include "user/heaps.h"

/* For a request that is not exact, and names no heap. */
TC_INLINE void *tc_block_try_debug_alloc(const struct tc_request *request, enum tc_call call)
{
    struct tc_cache *cache = tc_thread_cache();
    if (!tc_debug_blocks_wanted() || tc_self.inside || tc_sampler_is_wanted(cache) ||
        tc_load(&tc_promise) != TC_PROMISE_SIZE_ASKED || request->size > TC_SMALL_MAX ||
        !tc_gate_try())
        return NULL;
    void *block = tc_debug_alloc(cache, request, tc_debug_event(call));
    tc_gate_leave();
    return block;
}

/* For a block that has passed its checks. */
TC_INLINE bool tc_block_try_debug_free(const struct tc_block *block, struct tc_event event)
{
    if (block->kind != TC_DEBUG || tc_user_heaps_exist() || !tc_gate_try())
        return false;
    bool freed = tc_debug_free(block, event);
    tc_gate_leave();
    return freed;
}

#endif
