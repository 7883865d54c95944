/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whether the program fills the memory that a space gives it. A huge page is
 * several times cheaper to fault in and to use than its 512 small ones, but
 * only if most of them would have been touched.
 *
 * Slabs of small classes are dense by construction. For the rest, a witness is
 * remembered, and a few of its words are read when the space next grows. No
 * lock guards these figures: a lost update only shifts a guess.
 */
#ifndef TC_SPAN_DENSITY_H
#define TC_SPAN_DENSITY_H

#include "base/compiler.h"

/* What the caller knows about how a new span will be used. */
enum tc_use { TC_USE_UNKNOWN, TC_USE_LIGHT, TC_USE_DENSE };

struct tc_density {
    size_t dense;    /* fresh bytes lately found to be filled */
    size_t unproven; /* fresh bytes that the witness stands for */
    const char *witness;
    size_t witness_size;
};

/* Records that `fresh` new bytes were taken for a span. */
void tc_density_note(struct tc_density *density, enum tc_use use, const char *start, size_t size,
                     size_t fresh);

/* Call before a block is unmapped: if it is the witness, this is the last chance to look. */
void tc_density_settle(struct tc_density *density, const char *start);

/* Whether a request of a space with `used` bytes in use should get huge pages. */
bool tc_density_wants_huge_pages(struct tc_density *density, size_t used, size_t request);

/* Whether most of a few sampled pages of a page-aligned range hold data. */
bool tc_range_looks_filled(const char *start, size_t size);

#endif
