/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When debug mode is on.
 *
 * While it is on, new blocks are debug blocks. A block keeps its kind for life,
 * and any thread can free either kind at any time. MALLOC_PERTURB_ alone makes
 * debug blocks too, since only those are seen when they are freed; but they are
 * not checked, traced or quarantined.
 */
#ifndef TC_DEBUG_DEBUG_H
#define TC_DEBUG_DEBUG_H

#include "sys/options.h"

/* Calls of tcalloc_debug_begin that have not ended. */
extern TC_HIDDEN size_t tc_debug_nesting;

TC_INLINE bool tc_debug_is_on(void)
{
    return tc_load(&tc_options.debug) || tc_load(&tc_debug_nesting);
}

TC_INLINE bool tc_debug_blocks_wanted(void)
{
    return tc_debug_is_on() || tc_load(&tc_options.perturb);
}

#endif
