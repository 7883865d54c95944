/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How a space gives free spans back to the kernel; arena/idle.h decides when. A span
 * is BUSY while the kernel works on it, so the lock is not held. The callers hold none.
 */
#ifndef TC_SPAN_SHED_H
#define TC_SPAN_SHED_H

#include "span/space.h"

/* A whole region comes back as a huge page, at little cost. Purging less splits one. */
enum tc_victims { TC_ANY_SPANS, TC_ONLY_REGIONS };

/* Purges one dirty span, or about `wanted` bytes of it. Returns the bytes, or 0 if it cannot. */
size_t tc_space_purge_one(struct tc_space *space, size_t wanted, enum tc_victims victims);

/* Unmaps nearly all free spans, for a process that is short of address space. */
void tc_spaces_unmap_free(void);

/* Waits for the spans that other threads are giving back. Returns whether there were any. */
bool tc_spaces_await_shedding(void);

#endif
