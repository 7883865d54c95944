/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting where mappings start. */
#include "span/mappings.h"

#include "span/regions.h"

static size_t starts;

bool tc_mappings_allow(size_t more)
{
    size_t count = tc_load(&starts) + more;
    tc_for_each_space (space)
        count += tc_load(&space->huge_blocks);
    return count <= TC_MOST_MAPPINGS;
}

void tc_mappings_note_start(const char *start)
{
    if (tc_region_change(start, TC_STARTS_MAPPING, true))
        tc_atomic_add(&starts, 1);
}

bool tc_mappings_take_start(const char *region)
{
    bool had_one = tc_region_change(region, TC_STARTS_MAPPING, false);
    if (had_one)
        tc_atomic_sub(&starts, 1);
    return had_one;
}

/* A hint, since no space is locked. */
static bool is_in_a_space(const char *page)
{
    const struct tc_span *span = tc_pagemap_get(page, 0);
    if (span && tc_load(&span->free_in) &&
        (uintptr_t)page - (uintptr_t)tc_load(&span->start) < tc_load(&span->size))
        return true;
    span = tc_span_containing(page);
    return span && tc_span_state(span) != TC_SPAN_HUGE;
}

bool tc_would_leave_hole(const char *start, size_t size)
{
    return is_in_a_space(start - TC_PAGE) && is_in_a_space(start + size);
}

void tc_mappings_note_hole(const char *start, size_t size)
{
    bool leaves_some_below = is_in_a_space(start - TC_PAGE);
    tc_for_each_region (region, start, size) {
        if (region >= start || !leaves_some_below)
            tc_mappings_take_start(region);
    }
    if (is_in_a_space(start + size))
        tc_mappings_note_start(start + size);
}
