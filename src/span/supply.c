/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order in which memory is looked for. */
#include "span/supply.h"

#include "span/bets.h"
#include "span/fresh.h"
#include "span/move.h"
#include "span/policy.h"
#include "span/purge.h"
#include "span/stagger.h"
#include "sys/clock.h"

#include <string.h>

struct tc_span *tc_span_reuse(struct tc_space *space, size_t size, size_t alignment)
{
    tc_space_lock(space);
    struct tc_span *span = tc_lists_find(&space->dirty_spans, size, alignment);
    if (span)
        span = tc_space_cut(space, span, tc_align_up(span->start, alignment), size);
    tc_space_unlock(space);
    return span;
}

bool tc_space_has_spare(const struct tc_space *lender, size_t size, uint64_t now_ms)
{
    return tc_lists_next(&lender->dirty_spans, tc_list_of(size)) < TC_LISTS &&
           tc_space_can_lend(tc_load(&lender->dirty), tc_load(&lender->used),
                             tc_space_is_idle(lender, now_ms));
}

struct tc_span *tc_span_borrow(struct tc_space *space, size_t size, size_t alignment)
{
    uint64_t now = tc_clock_ms();
    tc_for_each_space (lender) {
        if (lender == space || !tc_space_has_spare(lender, size, now))
            continue;
        /*
         * A whole region changes hands, so that the borrower's next requests stay in its own space.
         * A larger block is no burden on its lender's lock, and leaves the lender's run whole.
         */
        struct tc_span *region =
            size + alignment <= TC_REGION ? tc_space_give_regions(lender, TC_REGION) : NULL;
        if (region)
            tc_space_adopt(space, region, TC_SPAN_DIRTY);
        struct tc_span *span = tc_span_reuse(region ? space : lender, size, alignment);
        if (span)
            return span;
    }
    return NULL;
}

/* How far free spans reach from an address, up to about `wanted` bytes. Needs the lock. */
static size_t free_run_at(const struct tc_space *space, const char *start, size_t wanted)
{
    size_t run = 0;
    for (unsigned tried = 0; tried < TC_CANDIDATES && run < wanted; tried++) {
        const struct tc_span *span = tc_space_free_span_at(space, start + run);
        if (!span)
            break;
        run += span->size;
    }
    return run;
}

bool tc_span_grow(struct tc_span *span, size_t least, size_t most)
{
    struct tc_space *space = &tc_spaces[span->space];
    size_t before = span->size;
    tc_space_lock(space);
    size_t goal =
        tc_min(span->size + free_run_at(space, tc_span_end(span), most - span->size), most);
    while (goal >= least && span->size < goal) {
        struct tc_span *next = tc_space_free_span_at(space, tc_span_end(span));
        if (!next)
            break;
        size_t size = tc_min(next->size, goal - span->size);
        struct tc_span *piece;
        if (next->state == TC_SPAN_DIRTY) {
            piece = tc_space_cut(space, next, next->start, size);
        } else {
            tc_space_unlock(space);
            piece = tc_fresh_alloc_behind(span, size, least);
            tc_space_lock(space);
        }
        if (!piece)
            break;
        tc_space_append(space, span, piece);
    }
    tc_space_unlock(space);
    if (span->size > before && span->size < least)
        tc_span_shrink(span, before);
    return span->size >= least;
}

/* Brings a BUSY span to exactly this size, or frees it and returns NULL. */
static struct tc_span *fit(struct tc_span *span, size_t size)
{
    if (span && span->size > size)
        tc_span_shrink(span, size);
    else if (span && span->size < size)
        tc_span_grow(span, size, size);
    if (span && span->size != size) {
        tc_span_free(span);
        return NULL;
    }
    return span;
}

struct tc_span *tc_span_from_moved_pages(struct tc_space *space, size_t size, size_t alignment)
{
    /* Pages that the program will not touch would be hidden from purges in such a block. */
    bool pays = size >= TC_LEAST_MOVED && alignment <= TC_REGION && tc_bet_on(space, size).stake;
    return pays ? fit(tc_move_regions_together(space, size), size) : NULL;
}

/* Starts from one of the largest dirty spans, so that only the shortfall is faulted in. */
static struct tc_span *complete_dirty_span(struct tc_space *space, size_t size)
{
    struct tc_span *span = NULL;
    struct tc_span *dirty = NULL;
    tc_space_lock(space);
    for (unsigned tried = 0; !span && tried < TC_CANDIDATES; tried++) {
        dirty = tc_lists_descend(&space->dirty_spans, dirty);
        if (!dirty)
            break;
        if (free_run_at(space, dirty->start, size) >= size)
            span = tc_space_cut(space, dirty, dirty->start, tc_min(dirty->size, size));
    }
    tc_space_unlock(space);
    return fit(span, size);
}

/* The kernel has refused: any free memory in any space will do. */
static TC_COLD struct tc_span *take_from_any_space(size_t size, size_t alignment)
{
    struct tc_span *span = NULL;
    tc_for_each_space (space) {
        if (!span)
            span = tc_span_reuse(space, size, alignment);
        if (!span)
            span = tc_fresh_alloc(space, size, alignment, 0, false);
    }
    return span;
}

struct tc_span *tc_span_alloc(struct tc_space *space, size_t size, size_t alignment,
                              size_t block_size)
{
    tc_assert(size % TC_PAGE == 0 && tc_is_power_of_two(alignment) && alignment >= TC_PAGE);
    struct tc_span *span = tc_span_reuse(space, size, alignment);
    if (tc_likely(span))
        return span;
    span = tc_span_borrow(space, size, alignment);
    if (!span)
        span = tc_span_from_moved_pages(space, size, alignment);
    if (!span && size > TC_CACHED_MAX && alignment == TC_PAGE)
        span = complete_dirty_span(space, size);
    if (!span)
        span = tc_fresh_alloc(space, size, alignment, block_size, true);
    return span ? span : take_from_any_space(size, alignment);
}

/* A free span is all dirty or all clean. Counting the pages again could pass the limit. */
void tc_span_free_part_purged(struct tc_span *span, size_t purged)
{
    struct tc_space *space = &tc_spaces[span->space];
    tc_stagger_uncount(span);
    span->zero = purged && tc_memory_purge(span->start, span->size);
    if (purged)
        tc_resident_write_off(span->size - purged, span->zero);
    tc_space_lock(space);
    tc_space_put(space, span, purged ? TC_SPAN_CLEAN : TC_SPAN_DIRTY);
    tc_space_unlock(space);
    tc_purge_watch(space);
}

void tc_span_shrink(struct tc_span *span, size_t size)
{
    struct tc_space *space = &tc_spaces[span->space];
    tc_usage_note_shrink(&space->usage, span->start + size, span->size - size);
    tc_space_lock(space);
    tc_space_shorten(space, span, size, false);
    tc_space_unlock(space);
    tc_purge_watch(space);
}

/* Reading a page that was never touched takes no memory, and writing it would. */
static void clear_used_pages(char *start, const char *end)
{
    for (size_t size; start < end; start += size) {
        size = tc_min((size_t)(end - start), TC_PAGE);
        if (*start || memcmp(start, start + 1, size - 1) != 0)
            memset(start, 0, size);
    }
}

void tc_span_clear(struct tc_span *span, size_t size)
{
    struct tc_usage *usage = &tc_spaces[span->space].usage;
    char *end = span->start + size;
    char *first_region = tc_align_up(span->start, TC_REGION);
    size_t regions = tc_excess((uintptr_t)tc_align_down(end, TC_REGION), (uintptr_t)first_region);
    if (size < TC_LEAST_SPARSE || (regions && tc_usage_filled(usage, size))) {
        memset(span->start, 0, size);
    } else {
        if (regions)
            tc_withdraw_invitations(first_region, regions);
        bool purged = regions && tc_memory_purge(first_region, regions);
        clear_used_pages(span->start, purged ? first_region : end);
        clear_used_pages(purged ? first_region + regions : end, end);
    }
    if (regions)
        tc_usage_note(usage, (struct tc_fresh_range){span->start, span->start, size, size});
}
