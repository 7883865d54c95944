/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Free spans by size: log-linear lists, and a bitmap of those that are not
 * empty. All zeroes is an empty set. The space's lock guards it, but any thread
 * may read the bitmap as a hint.
 */
#ifndef TC_SPAN_LISTS_H
#define TC_SPAN_LISTS_H

#include "base/tuning.h"
#include "span/span.h"

/* More lists find a close fit sooner. */
#ifndef TC_LISTS_PER_DOUBLING_LOG
#define TC_LISTS_PER_DOUBLING_LOG 3
#endif
/* The last list takes everything from about 1 GiB up. */
#define TC_LISTS 128

struct tc_lists {
    uint64_t occupied[TC_LISTS / 64];
    struct cds_hlist_head heads[TC_LISTS];
};

TC_INLINE unsigned tc_list_of(size_t size)
{
    return (unsigned)tc_min(tc_scale_step(size >> TC_PAGE_SHIFT, TC_LISTS_PER_DOUBLING_LOG),
                            TC_LISTS - 1);
}

/* The first list from `list` up that holds a span, or TC_LISTS. */
TC_INLINE unsigned tc_lists_next(const struct tc_lists *lists, unsigned list)
{
    for (; list < TC_LISTS; list = (list | 63) + 1) {
        uint64_t bits = tc_load(&lists->occupied[list / 64]) >> (list % 64);
        if (bits)
            return list + tc_lowest_bit(bits);
    }
    return TC_LISTS;
}

TC_INLINE void tc_lists_add(struct tc_lists *lists, struct tc_span *span)
{
    unsigned list = tc_list_of(span->size);
    uint64_t *word = &lists->occupied[list / 64];
    span->list = (uint8_t)list;
    cds_hlist_add_head(&span->link, &lists->heads[list]);
    tc_store(word, *word | (uint64_t)1 << (list % 64));
}

TC_INLINE void tc_lists_remove(struct tc_lists *lists, struct tc_span *span)
{
    unsigned list = span->list;
    uint64_t *word = &lists->occupied[list / 64];
    tc_assert(list == tc_list_of(span->size) && *word >> (list % 64) & 1);
    cds_hlist_del(&span->link);
    tc_store(word, *word & ~((uint64_t)!lists->heads[list].next << (list % 64)));
}

TC_INLINE struct tc_span *tc_span_of_link(struct cds_hlist_node *link)
{
    _Static_assert(offsetof(struct tc_span, link) == 0, "a null link is a null span");
    return (struct tc_span *)link;
}

/* The best fit that a short search finds for `size` bytes at an aligned address, or NULL. */
struct tc_span *tc_lists_find(const struct tc_lists *lists, size_t size, size_t alignment);

/* Walks the spans from the highest list down. Start with NULL. */
struct tc_span *tc_lists_descend(const struct tc_lists *lists, const struct tc_span *previous);

#endif
