/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one budget of mappings, of which the kernel allows a process about 65,000. Huge blocks, holes
 * in a space and moved pages each cost one. Past the budget, the heap purges or copies instead.
 *
 * The count is an estimate: the regions in which one of the spaces' mappings starts.
 */
#ifndef TC_SPAN_MAPPINGS_H
#define TC_SPAN_MAPPINGS_H

#include "span/space.h"

bool tc_mappings_allow(size_t more);

void tc_mappings_note_start(const char *start);
/* For a range that is about to leave the spaces. */
void tc_mappings_note_hole(const char *start, size_t size);
/* Whether the count would rise with that. */
bool tc_would_leave_hole(const char *start, size_t size);
/* Forgets a mapping that starts in this region. Returns whether there was one. */
bool tc_mappings_take_start(const char *region);

#endif
