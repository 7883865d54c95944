/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a slab is filed, and when its free bytes go to others. Pure functions. */
#ifndef TC_ARENA_POLICY_H
#define TC_ARENA_POLICY_H

#include "arena/slab.h"
#include "span/policy.h"

/* The place for a slab with this many free blocks, and the count at which that changes. */
TC_INLINE enum tc_slab_place tc_slab_place_for(size_t free, size_t blocks, size_t *until)
{
    static const struct {
        uint8_t below_eighths, place;
    } steps[] = {{1, TC_SLAB_CROWDED}, {3, TC_SLAB_ROOMY}, {6, TC_SLAB_HALF}, {8, TC_SLAB_SPARSE}};
    size_t step = 0;
    while ((*until = (blocks * steps[step].below_eighths + 7) / 8) <= free &&
           step + 1 < TC_COUNT_OF(steps))
        step++;
    if (!free)
        *until = 1;
    return free ? steps[step].place : TC_SLAB_FULL;
}

TC_INLINE bool tc_recast_pays(size_t yield_bytes, size_t slab_size)
{
    return yield_bytes >= slab_size / TC_LEAST_YIELD_SHARE;
}

/*
 * The free bytes that a class can spare when the heap is about to grow: none if it has been using
 * them up, and otherwise all but a margin.
 */
TC_INLINE size_t tc_shelf_surplus(size_t free, size_t free_before, size_t slabs,
                                  struct tc_class shape)
{
    size_t margin = shape.slab_size + slabs * shape.slab_size / TC_CLASS_MARGIN_SHARE;
    return free < free_before ? 0 : tc_excess(free * shape.size, margin);
}

/* Medium blocks up to this size are rounded to a class, and cached. */
#define TC_CACHED_MAX (256 * TC_KIB)
_Static_assert(TC_CLASS_BITS == 3 && TC_CACHED_MAX / TC_PAGE == 64, "64 pages are step 32");
#define TC_MEDIUM_STEPS 32

/* The largest medium class that a span of this size can serve. They count from 1. */
TC_INLINE unsigned tc_medium_step(size_t size)
{
    return tc_scale_step(size >> TC_PAGE_SHIFT, TC_CLASS_BITS);
}

/* The smallest that holds 1 to TC_CACHED_MAX bytes. */
TC_INLINE unsigned tc_medium_class_of(size_t size)
{
    return tc_medium_step(size - 1) + 1;
}

TC_INLINE size_t tc_medium_class_size(unsigned step)
{
    return tc_scale_value(step, TC_CLASS_BITS) << TC_PAGE_SHIFT;
}

#endif
