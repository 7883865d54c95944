/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mapping, remapping and unmapping huge blocks. */
#include "span/huge.h"

#include "span/advice.h"
#include "span/bets.h"
#include "span/mappings.h"
#include "span/regions.h"
#include "span/resident.h"

struct tc_span *tc_huge_alloc(struct tc_space *space, size_t size, size_t alignment)
{
    size = tc_round_up(size, tc_page_size);
    if (tc_resident_at_limit(size))
        return NULL;
    struct tc_bet bet = tc_bet_on(space, size);
    struct tc_span *span =
        bet.huge_pages ? tc_span_map(space, size, tc_max(alignment, TC_REGION)) : NULL;
    if (!span && !(span = tc_span_map(space, size, alignment)))
        return NULL;
    if (!tc_resident_add(size)) {
        if (!tc_span_unmap(space, span))
            tc_span_enter(space, span, TC_SPAN_CLEAN);
        return NULL;
    }
    char *start = span->start;
    /*
     * An invitation splits the mapping, and mremap needs it whole again. The kernel joins the parts
     * only if it was written to before the split. The last page is the least likely to be invited.
     */
    if (bet.huge_pages && (size % TC_REGION || size > bet.stake))
        *(volatile char *)(start + size - 1) = 0;
    tc_bet_place(space, span, size, bet);
    tc_usage_note(&space->usage, (struct tc_fresh_range){start, start, size, size});
    tc_span_enter(space, span, TC_SPAN_HUGE);
    return span;
}

/* Unmaps a BUSY span's end, from the last boundary of a region that leaves at most `keep` bytes. */
static void unmap_beyond(struct tc_span *span, size_t keep)
{
    char *end = tc_align_down(span->start + keep, TC_REGION);
    size_t lost = (size_t)(tc_span_end(span) - end);
    if (keep >= span->size || end <= span->start)
        return;
    tc_prepare_to_give_back(end, lost);
    if (tc_memory_unmap(end, lost)) {
        tc_span_set_range(span, span->start, span->size - lost);
        tc_resident_remove(lost);
    }
}

/* False, with the span still the caller's, if its pages cannot be used again. */
static bool make_dirty(struct tc_space *space, struct tc_span *span)
{
    if (!tc_advice_reset(span, 0) || !tc_pagemap_prepare(span->start, span->size))
        return false;
    tc_span_enter(space, span, TC_SPAN_DIRTY);
    return true;
}

/* A medium block may share its first and last large page with others. Those ends are lost. */
static bool unmap_whole_pages(struct tc_space *space, struct tc_span *span)
{
    char *start = tc_align_up(span->start, tc_page_size);
    size_t size = (size_t)(tc_align_down(tc_span_end(span), tc_page_size) - start);
    tc_resident_write_off(span->size - size, false);
    tc_span_set_range(span, start, size);
    if (!tc_span_unmap(space, span))
        return false;
    tc_resident_remove(size);
    return true;
}

void tc_huge_free(struct tc_span *span, size_t keep)
{
    struct tc_space *space = tc_span_leave(span);
    span->zero = false;
    tc_usages_before_loss(span->start, span->size);
    /* A part of it is worth keeping only if its pages are there. */
    bool keeps = keep >= span->size ||
                 (keep >= TC_LEAST_MOVED && tc_usage_filled(&space->usage, span->size));
    if (keeps)
        unmap_beyond(span, keep);
    /* If the kernel refuses both, only the addresses are lost. */
    if (!(keeps && make_dirty(space, span)) && !unmap_whole_pages(space, span) &&
        !make_dirty(space, span))
        tc_resident_write_off(span->size, tc_memory_purge(span->start, span->size));
    tc_ask_for_review(); /* the allowance has fallen with the live bytes */
}

bool tc_huge_can_remap(const struct tc_span *span)
{
    return tc_is_aligned(span->start, tc_page_size) && span->size % tc_page_size == 0 &&
           (tc_span_state(span) == TC_SPAN_HUGE || tc_mappings_allow(2));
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
    bool filled = size > old_size && size / TC_UNTOUCHED_SHARE >= TC_REGION &&
                  tc_huge_pages_are_on() &&
                  tc_range_looks_filled(tc_span_block(span),
                                        tc_max(tc_min(span->requested, old_size), TC_PAGE));
    /* Recent kernels align a mapping to huge pages if its size is a multiple of them. */
    size = tc_round_up(size, filled ? TC_REGION : tc_page_size);
    size_t growth = tc_excess(size, old_size);
    if (!tc_resident_reserve(growth))
        return false;
    /* mremap wants one mapping, with the same advice throughout. */
    tc_withdraw_invitations(span->start, old_size);
    if (size < old_size || state != TC_SPAN_HUGE)
        tc_memory_split_around(span->start + (size < old_size ? size : 0),
                               size < old_size ? old_size - size : old_size);

    struct tc_space *space = tc_span_leave(span);
    tc_usage_note_shrink(&space->usage, span->start + size, tc_excess(old_size, size));
    tc_usages_before_loss(span->start, old_size);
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
        tc_invite(tc_align_up(start, TC_REGION),
                  size - (tc_is_aligned(start, TC_REGION) ? 0 : TC_REGION));
    tc_span_enter(space, span, TC_SPAN_HUGE);
    tc_ask_for_review();
    return true;
}
