/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a slab is filed, and when its free bytes go to others. Pure functions. */
#ifndef TC_ARENA_POLICY_H
#define TC_ARENA_POLICY_H

#include "arena/slab.h"
#include "span/policy.h"

/* A shelf's lists, in the order in which refills try them. All but TC_SWEPT go by fullness. */
enum tc_slab_list {
    TC_ROOMY,     /* 1/8 to 3/8 of the blocks are free */
    TC_HALF_FREE, /* 3/8 to 3/4 */
    TC_CROWDED,   /* under 1/8, which is too few to fill a batch cheaply */
    TC_SPARSE,    /* 3/4 or more; left alone if possible, so that it may empty */
    TC_SWEPT,     /* any slab that has the flag, and a free block */
    TC_FULL,      /* only recast slabs, in which survivors can leave free pages but no block */
    TC_SLAB_LISTS,
};

/* The fullness of a slab with this many free blocks, and the count at which that changes. */
TC_INLINE enum tc_slab_list tc_fullness_of(size_t free, size_t blocks, size_t *until)
{
    static const struct {
        uint8_t below_eighths, list;
    } steps[] = {{1, TC_CROWDED}, {3, TC_ROOMY}, {6, TC_HALF_FREE}, {8, TC_SPARSE}};
    size_t step = 0;
    while ((*until = (blocks * steps[step].below_eighths + 7) / 8) <= free &&
           step + 1 < TC_COUNT_OF(steps))
        step++;
    if (!free)
        *until = 1;
    return free ? steps[step].list : TC_FULL;
}

/* Such a slab is not worth emptying, or recasting. It takes blocks or bytes. */
TC_INLINE bool tc_is_crowded(size_t free, size_t all)
{
    size_t until;
    return !free || tc_fullness_of(free, all, &until) == TC_CROWDED;
}

/*
 * The free bytes that a class can spare when the heap is about to grow: none if it has been using
 * them up, and otherwise all but a margin. That covers a full bin, or classes that ebb and flow
 * with their bins would take each other's slabs by turns.
 */
TC_INLINE size_t tc_shelf_surplus(size_t free, size_t free_before, size_t slabs,
                                  struct tc_class shape)
{
    size_t margin = TC_BIN_MOST_BYTES + slabs * shape.slab_size / TC_CLASS_MARGIN_SHARE;
    return free < free_before ? 0 : tc_excess(free * shape.size, margin);
}

/*
 * Whether a class with so many slabs recasts another rather than grow the heap. A free in a recast
 * slab is slower, so a class first gets enough ordinary ones to fill a bin.
 */
TC_INLINE bool tc_shelf_prefers_recast(size_t slabs, struct tc_class shape)
{
    return slabs * shape.slab_size >= TC_BIN_MOST_BYTES;
}

/* The medium classes follow the small ones. Their blocks are spans, of 1 to 64 pages. */
_Static_assert(TC_CLASS_BITS == 3 && TC_CACHED_MAX / TC_PAGE == 64, "64 pages are step 32");
#define TC_ALL_CLASSES (TC_CLASSES + 32)

/* The smallest that holds 1 to TC_CACHED_MAX bytes. */
TC_INLINE size_t tc_medium_class_of(size_t size)
{
    return TC_CLASSES + tc_scale_step((size - 1) >> TC_PAGE_SHIFT, TC_CLASS_BITS);
}

TC_INLINE size_t tc_class_size(size_t cls)
{
    return cls < TC_CLASSES
               ? tc_classes[cls].size
               : tc_scale_value((unsigned)(cls - TC_CLASSES + 1), TC_CLASS_BITS) << TC_PAGE_SHIFT;
}

#endif
