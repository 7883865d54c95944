/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Giving back at once, because the program asks or memory has run out. The callers are inside the
 * gate.
 */
#ifndef TC_HEAP_TRIM_H
#define TC_HEAP_TRIM_H

#include "cache/cache.h"

/*
 * Gives the slabs and spaces all the free blocks that this thread can reach. Returns whether a
 * later call may reach more; see tc_threads_visit.
 */
bool tc_heap_gather(struct tc_cache *cache);

/* Gives back all that it can, but for `keep` bytes and a slight cache. Returns the bytes given
 * back. */
size_t tc_heap_trim(struct tc_cache *cache, size_t keep);

#endif
