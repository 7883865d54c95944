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

/* Fails, changing nothing, if that would pass the limit. */
bool tc_resident_add(size_t size);
void tc_resident_remove(size_t size);
size_t tc_resident_bytes(void);
/* Whether the limit leaves no room for `size` more bytes. */
bool tc_resident_at_limit(size_t size);

/* The bytes that have been added since the last call. */
size_t tc_resident_take_growth(void);

#endif
