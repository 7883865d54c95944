/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Getting, resizing and freeing spans. Sizes are multiples of TC_PAGE, and
 * alignments at least that. A span comes back BUSY, or NULL if memory has run
 * out; it may belong to another space than the one asked. The callers hold no
 * lock.
 */
#ifndef TC_SPAN_SUPPLY_H
#define TC_SPAN_SUPPLY_H

#include "span/space.h"

/* From this space's dirty memory only. */
struct tc_span *tc_span_reuse(struct tc_space *space, size_t size, size_t alignment);

/* Whether a space seems to have a dirty span of this size, and can spare it. Takes no lock. */
bool tc_space_has_spare(const struct tc_space *lender, size_t size, uint64_t now_ms);

/* From the dirty memory that other spaces can spare. */
struct tc_span *tc_span_borrow(struct tc_space *space, size_t size, size_t alignment);

/* From dirty regions of any space, moved together; see span/move.h. */
struct tc_span *tc_span_from_moved_pages(struct tc_space *space, size_t size, size_t alignment);

/* From anywhere, trying first what costs no page faults. See tc_fresh_alloc for `block_size`. */
struct tc_span *tc_span_alloc(struct tc_space *space, size_t size, size_t alignment,
                              size_t block_size);

/* Takes a span in use that is the caller's alone, and of which so many bytes have been purged. */
void tc_span_free_part_purged(struct tc_span *span, size_t purged);

TC_INLINE void tc_span_free(struct tc_span *span)
{
    tc_span_free_part_purged(span, 0);
}

/*
 * Extends a span over the free memory that follows it, to `least` bytes at
 * least and `most` at most. After a failure it has the size that it had.
 */
bool tc_span_grow(struct tc_span *span, size_t least, size_t most);

/* Frees the end of a span, unless there is no record for it. */
void tc_span_shrink(struct tc_span *span, size_t size);

/* Zeroes a block's first `size` bytes, and makes resident only the pages that it may well use. */
void tc_span_clear(struct tc_span *span, size_t size);

#endif
