/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How a space gives free spans back to the kernel; arena/idle.h decides when. A span
 * is BUSY while the kernel works on it, so the lock is not held. The callers hold none.
 */
#ifndef TC_SPAN_SHED_H
#define TC_SPAN_SHED_H

#include "span/space.h"

/* A whole region comes back as a huge page, at little cost. Purging less splits one. */
enum tc_victims { TC_ONLY_REGIONS, TC_ANY_SPANS };

/* Purges one dirty span, or about `wanted` bytes of it. Returns the bytes, or 0 if it cannot. */
size_t tc_space_purge_one(struct tc_space *space, size_t wanted, enum tc_victims victims);

/* Frees a span of which some bytes have been purged, and so no longer count as resident. */
void tc_span_free_part_purged(struct tc_span *span, size_t purged);

/* Unmaps nearly all free spans, for a process that is short of address space. */
void tc_spaces_unmap_free(void);

/* Waits for the spans that other threads are giving back. Returns whether there were any. */
bool tc_spaces_await_shedding(void);

/* Unmaps a span that no space owns, and retires its record. On failure nothing changes. */
bool tc_span_unmap(struct tc_space *space, struct tc_span *span);

#endif
