/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Debug mode as a whole: when it is on, and the checks that cover every block.
 * The callers hold no lock.
 *
 * While it is on, new blocks are debug blocks. A block keeps its kind for life,
 * and any thread can free either kind at any time. MALLOC_PERTURB_ alone makes
 * debug blocks too, since only those are seen when they are freed; but they are
 * not checked, traced or quarantined.
 */
#ifndef TC_DEBUG_DEBUG_H
#define TC_DEBUG_DEBUG_H

#include "sys/options.h"
#include "trace/unwind.h"

/* Calls of tcalloc_debug_begin that have not ended. */
extern TC_HIDDEN size_t tc_debug_nesting;

TC_INLINE bool tc_debug_is_on(void)
{
    return tc_options.debug || tc_load(&tc_debug_nesting);
}

TC_INLINE bool tc_debug_blocks_wanted(void)
{
    return tc_debug_is_on() || tc_load(&tc_options.perturb);
}

/* Loads what debug mode needs. It allocates, so call it from outside malloc. */
void tc_debug_prepare(void);

/* Validates every red zone and freed block. `when` is a function's name, or NULL at exit. */
void tc_debug_check(const char *when);

/* Empties the quarantine, so that its memory can be given back. */
void tc_debug_trim(void);

/* Takes or drops every lock of this layer and of the heap. */
void tc_debug_lock_step(enum tc_lock_step step);

/* The same, but doing nothing in a fork handler, which has them all. Returns what to hand back. */
bool tc_debug_lock_all(void);
void tc_debug_unlock_all(bool taken);

#endif
