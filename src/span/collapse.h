/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Bringing a region back to a huge page after a split, once it has filled again. That copies the
 * region, so it waits until the region has been left alone for a whole round of upkeep.
 */
#ifndef TC_SPAN_COLLAPSE_H
#define TC_SPAN_COLLAPSE_H

#include "sys/slice.h"

/* Records that small pages have been taken into use for blocks that the program fills. */
void tc_collapse_note_refill(const char *start, size_t size);

/* These two are for one thread at a time, which holds no lock. */
void tc_collapse_begin_round(void);
/* Returns whether all that is due in this round has been done. */
bool tc_collapse_due(struct tc_slice *slice);

#endif
