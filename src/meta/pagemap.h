/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The page map: from any address to the span record that was last registered
 * for its page. Reading takes no lock; a page's entry is written only by
 * whoever owns that page.
 *
 * Entries are never cleared. A reader checks the record against the address,
 * so retiring the record is what takes a range out of the map.
 *
 * A range is registered at its first page, then at every page up to a multiple
 * of 16, then at every 16th up to a multiple of 256, and so on. That is at most
 * 15 stores a level, and rounding any address in the range down to each level
 * in turn meets one of them.
 */
#ifndef TC_META_PAGEMAP_H
#define TC_META_PAGEMAP_H

#include "base/atomic.h"
#include "meta/tables.h"
#include "sys/lock.h"
#include "sys/memory.h"

#define TC_LEVEL_BITS 4
#define TC_LEVELS 4

struct tc_span;

struct tc_leaf {
    size_t index;
    struct tc_leaf *same_bucket;
    struct tc_leaf *next;                                         /* in address order */
    uint8_t regions[TC_LEAF_PAGES * TC_PAGE / TC_HUGE_PAGE_SIZE]; /* see span/regions.h */
    struct tc_span *spans[TC_LEAF_PAGES];
};

/* Makes the leaves for a range. Its owner calls this once, before it registers any part. */
bool tc_pagemap_prepare(const char *start, size_t size);

/*
 * mremap chooses its address after the point of no return. A leaf borrowed
 * beforehand lets the first page be prepared without fail. Settling with a null
 * address hands the leaf back.
 */
struct tc_leaf *tc_pagemap_borrow_leaf(void);
void tc_pagemap_settle_leaf(struct tc_leaf *leaf, const char *start);

/* Registers a range, as far as its leaves exist. */
void tc_pagemap_set_range(const char *start, size_t size, struct tc_span *span);

/* The lowest leaf. The list only gains leaves, so it can be followed with no lock. */
const struct tc_leaf *tc_pagemap_first_leaf(void);
void tc_pagemap_lock_step(enum tc_lock_step step);

TC_INLINE struct tc_leaf *tc_pagemap_leaf(uintptr_t page)
{
    size_t index = page >> TC_LEAF_BITS;
    struct tc_leaf *leaf = tc_load_acquire(&tc_tables.leaves[index % TC_LEAF_BUCKETS]);
    while (tc_likely(leaf) && tc_unlikely(leaf->index != index))
        leaf = leaf->same_bucket;
    return leaf;
}

/* The entry for the address rounded down to a level. Any address will do. */
TC_INLINE struct tc_span *tc_pagemap_get(const void *p, unsigned level)
{
    uintptr_t page = (uintptr_t)p >> TC_PAGE_SHIFT;
    const struct tc_leaf *leaf = tc_pagemap_leaf(page);
    size_t level_mask = ~(size_t)0 << (level * TC_LEVEL_BITS);
    return tc_likely(leaf) ? tc_load(&leaf->spans[page % TC_LEAF_PAGES & level_mask]) : NULL;
}

TC_INLINE void tc_pagemap_set(const char *p, struct tc_span *span)
{
    uintptr_t page = (uintptr_t)p >> TC_PAGE_SHIFT;
    struct tc_leaf *leaf = tc_pagemap_leaf(page);
    if (!leaf)
        __builtin_unreachable(); /* its owner has prepared the range */
    tc_store(&leaf->spans[page % TC_LEAF_PAGES], span);
}

#endif
