/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The size that nallocx promises. A program may use that many bytes of any block that it has asked
 * the same size for, whether the block was made before or after the question, and in any mode.
 *
 * An ordinary block has the size of its class. A checked block, which is a debug or a guarded one,
 * would rather have just the size that was asked for, so that one byte too many is caught. Both
 * cannot be had, so whichever comes first decides for the life of the process:
 *
 *   - A question outside debug mode: the promise is the class's size, and checked blocks get it.
 *   - A question in debug mode, or a checked block smaller than its class: it is the size asked.
 *
 * The decision is one atomic word, so there is no lock.
 */
#ifndef TC_BLOCK_PROMISE_H
#define TC_BLOCK_PROMISE_H

#include "base/atomic.h"

enum tc_promise { TC_PROMISE_UNDECIDED, TC_PROMISE_SIZE_ASKED, TC_PROMISE_CLASS_SIZE };

extern TC_HIDDEN enum tc_promise tc_promise;

/* Answers the program's question; zero if no block can be so large. Call it after start-up. */
size_t tc_promise_ask(size_t size, size_t alignment);

/* For tc_checked_size alone. */
size_t tc_promise_decide_size(size_t size, size_t alignment);

/* The size to give a checked block that is about to be made or resized. */
TC_INLINE size_t tc_checked_size(size_t size, size_t alignment)
{
    return tc_likely(tc_load(&tc_promise) == TC_PROMISE_SIZE_ASKED)
               ? size
               : tc_promise_decide_size(size, alignment);
}

#endif
