/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How ranges come from the kernel into the spaces, and go back. The callers hold no lock, unless
 * they only ask about the budget.
 *
 * The kernel allows a process about 65,000 mappings, so the heap has a budget of them. Huge blocks,
 * holes in a space and moved pages each cost one. Past the budget, the heap purges or copies
 * instead. The count is an estimate: the regions in which one of the spaces' mappings starts.
 */
#ifndef TC_SPAN_MAPPINGS_H
#define TC_SPAN_MAPPINGS_H

#include "span/space.h"

/* A new mapping as a BUSY span that belongs to no space, or NULL. Its record is this space's. */
struct tc_span *tc_span_map(struct tc_space *space, size_t size, size_t alignment);
/* Unmaps such a span, and drops its record. On failure nothing changes. */
bool tc_span_unmap(struct tc_space *space, struct tc_span *span);

/* Gives such a span to a space, and counts its mapping. */
void tc_span_enter(struct tc_space *space, struct tc_span *span, enum tc_span_state state);
/* The reverse, for a span in use. Call it before the kernel gets the range. Returns its space. */
struct tc_space *tc_span_leave(struct tc_span *span);

/* The most huge blocks that there have been at one time. */
extern TC_HIDDEN struct tc_huge_peaks {
    size_t blocks, bytes;
} tc_huge_peaks;

bool tc_mappings_allow(size_t more);
/* Sets whether a mapping starts in the region around an address. Returns whether that was news. */
bool tc_mappings_note_start(const char *p, bool starts_one);
/* For a range that is about to leave the spaces. */
void tc_mappings_note_hole(const char *start, size_t size);
/* Whether the count would rise with that. */
bool tc_would_leave_hole(const char *start, size_t size);

#endif
