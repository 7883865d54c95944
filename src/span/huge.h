/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Huge blocks: each is a mapping of its own, resized by mremap.
 *
 * A space keeps a huge block's record and counts its bytes, but does not own
 * its range. A freed one joins that space as a dirty span as far as it may stay,
 * which is the only cache of them. The callers hold no lock.
 */
#ifndef TC_SPAN_HUGE_H
#define TC_SPAN_HUGE_H

#include "span/space.h"

/* A zeroed block in the HUGE state, or NULL. The size is at most 2^TC_ADDRESS_BITS. */
struct tc_span *tc_huge_alloc(struct tc_space *space, size_t size, size_t alignment);

/* Frees a huge or medium block. Up to `keep` bytes stay dirty, and the rest is unmapped. */
void tc_huge_free(struct tc_span *span, size_t keep);

/* Whether mremap can take a block. It must be of whole kernel pages, and may cost mappings. */
bool tc_huge_can_remap(const struct tc_span *span);

/* Resizes a huge or medium block, which becomes huge. On failure it stays as it was. */
bool tc_huge_remap(struct tc_span *span, size_t size);

#endif
