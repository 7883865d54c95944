/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one count of bytes that may be resident: every span that is not clean, less the pages that
 * have been purged inside slabs. limit=SIZE bounds it, and its growth sets off upkeep.
 */
#ifndef TC_SPAN_RESIDENT_H
#define TC_SPAN_RESIDENT_H

#include "base/atomic.h"

/* Set when the heap has grown, or a space or arena has passed its share of idle memory. */
extern TC_HIDDEN bool tc_review_is_due;

/* Every slow call reads the flag, so it is written only if that changes it. */
TC_INLINE void tc_ask_for_review(void)
{
    if (!tc_load(&tc_review_is_due))
        tc_store(&tc_review_is_due, true);
}

/* Its figures change atomically, one at a time. */
extern TC_HIDDEN struct tc_resident {
    size_t bytes;
    size_t growth; /* since the last review */
    size_t peak, below_peak;
    size_t purged, refaulted;
} tc_resident;

TC_INLINE size_t tc_resident_bytes(void)
{
    return tc_load(&tc_resident.bytes);
}

/* Fails, changing nothing, if that would pass the limit. */
bool tc_resident_add(size_t size);

/* The same in two steps, around what may still fail. The statistics see only what is confirmed. */
bool tc_resident_reserve(size_t size);
void tc_resident_confirm(size_t size);
void tc_resident_cancel(size_t size);

/* For pages that have gone back to the kernel. */
void tc_resident_remove(size_t size);
/* The same after a purge, which the kernel refuses if the program has locked a page. */
void tc_resident_write_off(size_t size, bool purged);

/* Whether the limit leaves no room for `size` more bytes. */
bool tc_resident_at_limit(size_t size);

#endif
