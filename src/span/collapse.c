/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the regions that have filled again. */
#include "span/collapse.h"

#include "span/bets.h"
#include "span/regions.h"

#define REGIONS_IN_LEAF TC_COUNT_OF(((struct tc_leaf *)NULL)->regions)

static bool any_flagged;
static char *due[TC_COLLAPSES_PER_ROUND];
static size_t due_count;

void tc_collapse_note_refill(const char *start, size_t size)
{
    tc_for_each_region (region, start, size) {
        if (tc_region_change(region, TC_REFILLED, true))
            tc_store(&any_flagged, true);
    }
}

static void age_region(char *region)
{
    if (tc_region_change(region, TC_REFILLED, false))
        tc_region_change(region, TC_REFILLED_EARLIER, true);
    else if (due_count < TC_COUNT_OF(due) && tc_region_change(region, TC_REFILLED_EARLIER, false))
        due[due_count++] = region;
    tc_store(&any_flagged, true);
}

void tc_collapse_begin_round(void)
{
    if (!tc_load(&any_flagged) || !tc_exchange(&any_flagged, false))
        return;
    for (const struct tc_leaf *leaf = tc_pagemap_first_leaf(); leaf;
         leaf = tc_load_acquire(&leaf->next)) {
        for (size_t i = 0; i < REGIONS_IN_LEAF; i++) {
            if (tc_load(&leaf->regions[i]) & (TC_REFILLED | TC_REFILLED_EARLIER))
                /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
                age_region((char *)((leaf->index * REGIONS_IN_LEAF + i) * TC_REGION));
        }
    }
}

/*
 * The end of the span at an address, if all its pages are counted as resident; otherwise NULL. A
 * large block does not qualify, since the program may have given advice of its own on that.
 */
static char *end_of_resident_span(const char *p)
{
    const struct tc_span *span = tc_span_containing(p);
    if (!span)
        span = tc_pagemap_get(p, 0);
    if (!span)
        return NULL;
    enum tc_span_state state = tc_span_state(span);
    char *start = tc_load(&span->start);
    size_t size = tc_load(&span->size);
    bool resident = state == TC_SPAN_SLAB ? !tc_load(&span->purged_pages)
                                          : state >= TC_SPAN_DIRTY && state != TC_SPAN_BUSY &&
                                                state != TC_SPAN_HUGE && size < TC_REGION &&
                                                tc_load(&span->kind) == TC_ORDINARY;
    return resident && (size_t)(p - start) < size ? start + size : NULL;
}

/* For a held region, which then stays ours. Nothing is locked, so the rest is a hint. */
static bool is_full(char *region)
{
    char *p = region;
    while (p && p < region + TC_REGION)
        p = end_of_resident_span(p);
    return p && tc_range_looks_filled(region, TC_REGION);
}

/* Where the kernel cannot collapse at once, the invitation leaves it to khugepaged. */
bool tc_collapse_due(struct tc_slice *slice)
{
    while (due_count && !tc_slice_is_over(slice)) {
        /* An address that was left here would look like a pointer to a block. */
        char *region = due[--due_count];
        due[due_count] = NULL;
        tc_hold_region(region);
        if (tc_huge_pages_are_on() && is_full(region)) {
            tc_invite(region, TC_REGION);
            tc_memory_collapse(region, TC_REGION);
        }
        tc_hold_region(NULL);
    }
    return !due_count;
}
