/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mapping memory for a space, and taking it into use. */
#include "span/fresh.h"

#include "span/bets.h"
#include "span/mappings.h"
#include "span/policy.h"
#include "span/resident.h"
#include "span/supply.h"

struct request {
    size_t size, block_size;
    struct tc_bet bet;
    const char *grown_span; /* the start of the span that the memory will be added to, if any */
};

static bool map_more(struct tc_space *space, size_t needed)
{
    needed = tc_round_up(needed, tc_page_size);
    size_t size = tc_max(
        tc_mapping_step(tc_min(tc_load(&space->mapped), tc_load(&space->grown)), needed), needed);
    struct tc_span *span;
    while (!(span = tc_span_map(space, size, size % TC_REGION ? 1 : TC_REGION)) && size > needed)
        size = tc_max(tc_round_up(size / 4, tc_page_size), needed);
    if (!span)
        return false;
    tc_atomic_add(&space->grown, size);
    tc_span_enter(space, span, TC_SPAN_CLEAN);
    return true;
}

/*
 * Under the lock. For huge pages, takes the rest of the last region too if all of it is clean. One
 * thread at a time may, or each that came before that rest was freed would add a huge page.
 */
static struct tc_span *claim(struct tc_space *space, struct tc_span *clean, char *start,
                             struct request request)
{
    char *region_end = tc_align_up(start + request.size, TC_REGION);
    size_t size = (size_t)(region_end - start);
    bool padded = request.bet.huge_pages && size >= TC_REGION && size <= request.bet.stake &&
                  region_end <= tc_span_end(clean) && !space->opening_region;
    if (!padded || !tc_resident_reserve(size)) {
        size = request.size;
        if (!tc_resident_reserve(size))
            return NULL;
    }
    struct tc_span *span = tc_space_cut(space, clean, start, size);
    space->opening_region |= span && size > request.size;
    (span ? tc_resident_confirm : tc_resident_cancel)(size);
    return span;
}

/* Outside the lock: places the bet, and frees the rest of its last region as dirty. */
static struct tc_span *settle(struct tc_space *space, struct tc_span *span, struct request request)
{
    if (!span)
        return NULL;
    if (request.block_size)
        tc_usage_note(&space->usage,
                      (struct tc_fresh_range){request.grown_span ? request.grown_span : span->start,
                                              span->start, request.size, request.block_size});
    tc_bet_place(space, span, request.size, request.bet);
    if (span->size == request.size)
        return span;

    tc_space_lock(space);
    space->opening_region = false;
    bool shortened = tc_space_shorten(space, span, request.size, span->zero);
    tc_space_unlock(space);
    if (shortened)
        return span;
    tc_span_free(span);
    return NULL;
}

struct tc_span *tc_fresh_alloc(struct tc_space *space, size_t size, size_t alignment,
                               size_t block_size, bool may_map)
{
    struct request request = {size, block_size, tc_bet_on(space, block_size), NULL};
    /* Such requests leave gaps between them, so they would not fill the rest of a huge page. */
    if (size % alignment)
        request.bet.stake = tc_min(request.bet.stake, size);
    for (;;) {
        tc_space_lock(space);
        struct tc_span *clean = tc_lists_find(&space->clean_spans, size, alignment);
        struct tc_span *span =
            clean ? claim(space, clean, tc_align_up(clean->start, alignment), request) : NULL;
        tc_space_unlock(space);
        if (clean)
            return settle(space, span, request);
        if (!may_map || tc_resident_at_limit(size) || !map_more(space, size + alignment - TC_PAGE))
            return NULL;
    }
}

struct tc_span *tc_fresh_alloc_behind(const struct tc_span *grown, size_t size, size_t block_size)
{
    struct tc_space *space = &tc_spaces[grown->space];
    char *start = tc_span_end(grown);
    struct request request = {size, block_size, tc_bet_on(space, block_size), grown->start};
    tc_space_lock(space);
    struct tc_span *clean = tc_space_free_span_at(space, start);
    bool fits = clean && clean->state == TC_SPAN_CLEAN && clean->size >= size;
    struct tc_span *span = fits ? claim(space, clean, start, request) : NULL;
    tc_space_unlock(space);
    return settle(space, span, request);
}
