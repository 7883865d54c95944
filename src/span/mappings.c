/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mapping and unmapping spans, and counting where mappings start. */
#include "span/mappings.h"

#include "span/bets.h"
#include "span/regions.h"
#include "span/stagger.h"

struct tc_huge_peaks tc_huge_peaks;
static size_t starts;

bool tc_mappings_allow(size_t more)
{
    size_t count = tc_load(&starts) + more;
    tc_for_each_space (space)
        count += tc_load(&space->huge_blocks);
    return count <= TC_MOST_MAPPINGS;
}

bool tc_mappings_note_start(const char *p, bool starts_one)
{
    bool changed = tc_region_change(p, TC_STARTS_MAPPING, starts_one);
    if (changed)
        tc_atomic_add(&starts, starts_one ? 1 : SIZE_MAX);
    return changed;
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
            tc_mappings_note_start(region, false);
    }
    if (is_in_a_space(start + size))
        tc_mappings_note_start(start + size, true);
}

struct tc_span *tc_span_map(struct tc_space *space, size_t size, size_t alignment)
{
    char *start = tc_memory_map_aligned(size, alignment);
    struct tc_span *span =
        start && tc_pagemap_prepare(start, size) ? tc_space_new_record(space, start, size) : NULL;
    if (start && !span)
        tc_memory_unmap(start, size);
    return span;
}

bool tc_span_unmap(struct tc_space *space, struct tc_span *span)
{
    tc_assert(span->state == TC_SPAN_BUSY && span->space == TC_NO_SPACE);
    tc_usages_before_loss(span->start, span->size);
    if (span->zero)
        tc_withdraw_invitations(span->start, span->size);
    else
        tc_prepare_to_give_back(span->start, span->size);
    bool unmapped = tc_memory_unmap(span->start, span->size);
    if (unmapped)
        tc_space_drop_record(space, span);
    return unmapped;
}

static void note_huge_peaks(void)
{
    struct tc_huge_peaks now = {0, 0};
    tc_for_each_space (space) {
        now.blocks += tc_load(&space->huge_blocks);
        now.bytes += tc_load(&space->huge_bytes);
    }
    tc_atomic_max(&tc_huge_peaks.blocks, now.blocks);
    tc_atomic_max(&tc_huge_peaks.bytes, now.bytes);
}

void tc_span_enter(struct tc_space *space, struct tc_span *span, enum tc_span_state state)
{
    if (state != TC_SPAN_HUGE)
        tc_mappings_note_start(span->start, true);
    tc_space_adopt(space, span, state);
    if (state >= TC_SPAN_MEDIUM)
        tc_stagger_count(span);
    if (state == TC_SPAN_HUGE)
        note_huge_peaks();
}

struct tc_space *tc_span_leave(struct tc_span *span)
{
    struct tc_space *space = &tc_spaces[span->space];
    bool huge = tc_span_state(span) == TC_SPAN_HUGE;
    tc_stagger_uncount(span);
    tc_space_lock(space);
    tc_space_disown(space, span);
    tc_space_unlock(space);
    if (!huge)
        tc_mappings_note_hole(span->start, span->size);
    return space;
}
