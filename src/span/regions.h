/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A region is an aligned range of the size of a huge page. Spaces trade, move and, where they can,
 * purge memory in whole regions. Each region has a few flags in the page map, which are hints and
 * need no lock.
 */
#ifndef TC_SPAN_REGIONS_H
#define TC_SPAN_REGIONS_H

#include "meta/pagemap.h"

#define TC_REGION TC_HUGE_PAGE_SIZE

enum tc_region_flag {
    TC_STARTS_MAPPING = 1, /* see span/mappings.h */
    TC_REFILLED = 2,       /* these two, span/collapse.h */
    TC_REFILLED_EARLIER = 4,
};

/* Sets or clears a flag of the region around an address. Returns whether that changed it. */
TC_INLINE bool tc_region_change(const char *p, enum tc_region_flag flag, bool set)
{
    struct tc_leaf *leaf = tc_pagemap_leaf((uintptr_t)p >> TC_PAGE_SHIFT);
    if (!leaf)
        return false;
    uint8_t *flags = &leaf->regions[(uintptr_t)p / TC_REGION % TC_COUNT_OF(leaf->regions)];
    if (!(tc_load(flags) & flag) != set)
        return false;
    uint8_t old = set ? __atomic_fetch_or(flags, (uint8_t)flag, __ATOMIC_RELAXED)
                      : __atomic_fetch_and(flags, (uint8_t)~flag, __ATOMIC_RELAXED);
    return !(old & flag) == set;
}

#define tc_for_each_region(region, start, size)                                                   \
    for (char *(region) = tc_align_down((char *)(start), TC_REGION); (region) < (start) + (size); \
         (region) += TC_REGION)

#endif
