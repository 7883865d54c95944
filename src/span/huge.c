/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mapping, remapping and unmapping huge blocks. */
#include "span/huge.h"

#include "span/bets.h"
#include "span/purge.h"
#include "span/resident.h"
#include "span/shed.h"
#include "span/stagger.h"
#include "sys/options.h"

struct tc_huge_peaks tc_huge_peaks;

static void raise_peak(size_t *peak, size_t now) /* NOLINT(readability-non-const-parameter) */
{
    for (size_t old = tc_load(peak); old < now && !tc_compare_swap(peak, &old, now);)
        continue;
}

static void note_peaks(void)
{
    struct tc_huge_peaks now = {0, 0};
    tc_for_each_space (space) {
        now.blocks += tc_load(&space->huge_blocks);
        now.bytes += tc_load(&space->huge_bytes);
    }
    raise_peak(&tc_huge_peaks.blocks, now.blocks);
    raise_peak(&tc_huge_peaks.bytes, now.bytes);
}

void tc_span_enter(struct tc_space *space, struct tc_span *span, enum tc_span_state state)
{
    tc_space_lock(space);
    if (state == TC_SPAN_HUGE) {
        tc_store(&span->space, tc_space_index(space));
        tc_raise(&space->huge_bytes, span->size);
        tc_raise(&space->huge_blocks, 1);
        note_peaks();
    } else {
        tc_space_adopt(space, span);
    }
    if (state == TC_SPAN_DIRTY) {
        tc_space_put(space, span, state);
    } else {
        tc_pagemap_set_range(span->start, span->size, span);
        tc_span_set_state(span, state);
        tc_stagger_count(span);
    }
    tc_space_unlock(space);
}

/*
 * Takes a block out of the page map and out of its space. This comes before the
 * kernel gets the range, which another thread can map at once.
 */
static struct tc_space *leave(struct tc_span *span)
{
    struct tc_space *space = &tc_spaces[span->space];
    tc_stagger_uncount(span);
    tc_space_lock(space);
    if (tc_span_state(span) == TC_SPAN_HUGE) {
        tc_span_set_state(span, TC_SPAN_BUSY);
        tc_store(&span->space, TC_NO_SPACE);
        tc_lower(&space->huge_bytes, span->size);
        tc_lower(&space->huge_blocks, 1);
    } else {
        tc_space_disown(space, span);
    }
    tc_space_unlock(space);
    return space;
}

struct tc_span *tc_huge_alloc(struct tc_space *space, size_t size, size_t alignment)
{
    size = tc_round_up(size, tc_page_size);
    if (tc_resident_at_limit(size))
        return NULL;
    char *start = tc_memory_map_aligned(size, alignment);
    if (!start)
        return NULL;

    struct tc_span *span = NULL;
    if (tc_pagemap_prepare(start, size) && tc_resident_reserve(size)) {
        tc_space_lock(space);
        span = tc_space_new_record(space, start, size);
        tc_space_unlock(space);
        (span ? tc_resident_confirm : tc_resident_cancel)(size);
    }
    if (!span) {
        tc_memory_unmap(start, size);
        return NULL;
    }
    tc_bet_place(space, span, size, tc_bet_on(space, size));
    tc_usage_note(&space->usage, size, start, size);
    tc_span_enter(space, span, TC_SPAN_HUGE);
    return span;
}

void tc_huge_free(struct tc_span *span)
{
    struct tc_space *space = leave(span);
    size_t size = span->size;
    span->zero = false;
    /* A program that sets the threshold expects its mappings to go back at once. */
    bool keepable = tc_load(&tc_options.mmap_threshold) == TC_UNSET;
    if (!(keepable && tc_purge_has_room(size))) {
        if (tc_span_unmap(space, span)) {
            tc_resident_remove(size);
            tc_purge_note_spill(keepable ? size : 0);
            tc_store(&tc_review_is_due, true); /* the cap has fallen with the live bytes */
            return;
        }
    }

    tc_span_withdraw_advice(span);
    if (tc_pagemap_prepare(span->start, size)) {
        tc_span_enter(space, span, TC_SPAN_DIRTY);
        tc_purge_watch(space);
    } else if (tc_span_unmap(space, span) || tc_memory_purge(span->start, size)) {
        tc_resident_remove(size);
    }
}

bool tc_huge_can_remap(const struct tc_span *span)
{
    return tc_is_aligned(span->start, tc_page_size) && span->size % tc_page_size == 0;
}

/* Returns the new address, with the leaf for its first page made, or NULL. */
static char *remap(struct tc_span *span, size_t size)
{
    struct tc_leaf *leaf = tc_pagemap_borrow_leaf();
    if (!leaf)
        return NULL;
    char *start = tc_memory_remap(span->start, span->size, size);
    tc_pagemap_settle_leaf(leaf, start);
    /* Without the later leaves the block still works; only its interior is not recognised. */
    if (start)
        tc_pagemap_prepare(start, size);
    return start;
}

bool tc_huge_remap(struct tc_span *span, size_t size)
{
    enum tc_span_state state = tc_span_state(span);
    size_t old_size = span->size;
    /*
     * A block that fills itself as it grows is its own evidence, and its last huge page the stake.
     */
    bool filled = size > old_size && size / TC_BET_SHARE >= TC_REGION &&
                  tc_load(&tc_options.huge_pages) &&
                  tc_range_looks_filled(tc_span_block(span),
                                        tc_max(tc_min(span->requested, old_size), TC_PAGE));
    /* Recent kernels align a mapping to huge pages if its size is a multiple of them. */
    size = tc_round_up(size, filled ? TC_REGION : tc_page_size);
    size_t growth = tc_excess(size, old_size);
    if (!tc_resident_reserve(growth))
        return false;
    /* mremap wants one mapping, with the same advice throughout. */
    tc_span_withdraw_advice(span);
    tc_space_withdraw_advice(&tc_spaces[span->space]);
    if (size < old_size || state != TC_SPAN_HUGE)
        tc_memory_split_around(span->start + (size < old_size ? size : 0),
                               size < old_size ? old_size - size : old_size);

    struct tc_space *space = leave(span);
    char *start = remap(span, size);
    if (!start) {
        tc_resident_cancel(growth);
        tc_span_enter(space, span, state);
        return false;
    }
    tc_span_set_range(span, start, size);
    tc_resident_confirm(growth);
    tc_resident_remove(tc_excess(old_size, size));
    if (filled)
        tc_memory_allow_huge_pages(start, size, true);
    span->advised = filled;
    tc_span_enter(space, span, TC_SPAN_HUGE);
    tc_store(&tc_review_is_due, true);
    return true;
}
