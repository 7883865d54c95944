/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one count of bytes that may be resident: every span that is not clean, less the pages that
 * have been purged inside slabs. limit=SIZE bounds it, and its growth sets off upkeep.
 */
#ifndef TC_SPAN_RESIDENT_H
#define TC_SPAN_RESIDENT_H

#include "base/compiler.h"

/* Set when the heap has grown, or a space has passed its share of dirty memory. */
extern TC_HIDDEN bool tc_review_is_due;

struct tc_resident {
    size_t bytes;
    size_t growth;
    size_t peak, below_peak;
    size_t purged, refaulted;
    size_t not_refaulted; /* the rest of `purged` */
};

/* Its figures change atomically, one at a time. */
extern TC_HIDDEN struct tc_resident tc_resident;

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

size_t tc_resident_bytes(void);
/* Whether the limit leaves no room for `size` more bytes. */
bool tc_resident_at_limit(size_t size);

/* The bytes that have been added since the last call. */
size_t tc_resident_take_growth(void);

#endif
