/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The count of bytes that may be resident: every span that is not clean. It
 * changes only when pages are about to be faulted in or have been given back.
 * limit=SIZE bounds it.
 */
#ifndef TC_SPAN_RESIDENT_H
#define TC_SPAN_RESIDENT_H

#include "base/compiler.h"

/* Fails, changing nothing, if that would pass the limit. */
bool tc_resident_add(size_t size);
void tc_resident_remove(size_t size);
size_t tc_resident_bytes(void);
/* Whether the limit leaves no room for `size` more bytes. */
bool tc_resident_at_limit(size_t size);

#endif
