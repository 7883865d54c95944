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

/* A store holds one batch to be taken while another is being sent. */
#define TC_STORE_MOST_BYTES (2 * TC_BATCH_BYTES)
#define TC_STORE_MOST_BLOCKS (TC_STORE_MOST_BYTES / TC_ALIGNMENT)

TC_INLINE size_t tc_store_cap(size_t size)
{
    return TC_STORE_MOST_BYTES / size;
}

#endif
