/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splitting and merging the spans of one space. */
#include "span/space.h"

#include "base/shown.h"
#include "span/regions.h"

struct tc_space tc_spaces[TC_MAX_ARENAS];
size_t tc_spaces_in_use;
TC_SHOW(tc_spaces);
TC_SHOW(tc_spaces_in_use);

TC_INLINE void assert_locked(const struct tc_space *space)
{
    tc_assert(tc_lock_is_mine(&space->lock, TC_RANK_SPACE));
    tc_assert(space->used + space->dirty <= space->mapped);
}

/* Only the holder of this space's lock can make this true or false, so the answer stands. */
TC_INLINE struct tc_span *free_span_registered_at(uint8_t index, const char *page)
{
    struct tc_span *span = tc_pagemap_get(page, 0);
    return span && tc_load(&span->free_in) == index + 1 ? span : NULL;
}

struct tc_span *tc_space_free_span_at(const struct tc_space *space, const char *start)
{
    struct tc_span *span = free_span_registered_at(tc_space_index(space), start);
    return span && span->start == start ? span : NULL;
}

TC_INLINE struct tc_span *take_record(struct tc_space *space, uint8_t index, char *start,
                                      size_t size, bool zero)
{
    struct tc_span *span = tc_stash_take(&space->records);
    tc_span_open(span, index, start, size, zero);
    return span;
}

TC_INLINE void retire_record(struct tc_space *space, struct tc_span *span)
{
    tc_store(&span->free_in, 0);
    tc_span_set_state(span, TC_SPAN_SPARE);
    tc_stash_put(&space->records, TC_SPAN_RECORD, span);
}

TC_INLINE void enlist(struct tc_lists *lists, struct tc_span *span, enum tc_span_state state)
{
    tc_span_set_state(span, state);
    tc_store(&span->free_in, (uint8_t)(span->space + 1));
    tc_pagemap_set(span->start, span);
    tc_pagemap_set(tc_span_end(span) - TC_PAGE, span);
    tc_lists_add(lists, span);
}

struct tc_span *tc_space_cut(struct tc_space *space, struct tc_span *free_span, char *start,
                             size_t size)
{
    enum tc_span_state state = free_span->state;
    struct tc_lists *lists = tc_space_lists(space, state);
    size_t before = (size_t)(start - free_span->start);
    size_t after = free_span->size - before - size;
    assert_locked(space);
    tc_assert(start >= free_span->start && start + size <= tc_span_end(free_span));
    tc_assert(free_span->free_in == tc_space_index(space) + 1 && after < free_span->size);
    if (!tc_stash_reserve(&space->records, TC_SPAN_RECORD, (size_t)(before != 0) + (after != 0)))
        return NULL;

    uint8_t index = free_span->space;
    struct tc_span *span = free_span;
    tc_lists_remove(lists, free_span);
    if (before)
        enlist(lists, take_record(space, index, free_span->start, before, free_span->zero), state);
    if (after) {
        /* The old record keeps the end, where the page map already names it. */
        span = take_record(space, index, start, size, free_span->zero);
        tc_span_set_range(free_span, start + size, after);
        tc_pagemap_set(free_span->start, free_span);
        tc_lists_add(lists, free_span);
    } else {
        tc_store(&span->free_in, 0);
        tc_span_set_state(span, TC_SPAN_BUSY);
        tc_span_set_range(span, start, size);
    }
    tc_pagemap_set_range(start, size, span);

    tc_raise(&space->used, size);
    if (state == TC_SPAN_DIRTY) {
        tc_lower(&space->dirty, size);
        space->dirty_low = tc_min(space->dirty_low, space->dirty);
    }
    return span;
}

struct tc_span *tc_space_cut_units(struct tc_space *space, struct tc_span *free_span, size_t unit,
                                   size_t most)
{
    char *start = tc_align_up(free_span->start, unit);
    char *end = tc_align_down(tc_span_end(free_span), unit);
    if (start >= end)
        return NULL;
    size_t size = tc_round_up(tc_min((size_t)(end - start), most), unit);
    return tc_space_cut(space, free_span, end - size, size);
}

struct tc_span *tc_space_cut_regions(struct tc_space *space, size_t most)
{
    struct tc_span *regions = NULL;
    struct tc_span *dirty = NULL;
    for (unsigned tried = 0; !regions && tried < TC_CANDIDATES; tried++) {
        dirty = tc_lists_descend(&space->dirty_spans, dirty);
        if (!dirty || dirty->size < TC_REGION)
            break;
        regions = tc_space_cut_units(space, dirty, TC_REGION, most);
    }
    return regions;
}

TC_INLINE bool can_merge(const struct tc_span *span, const struct tc_span *neighbour)
{
    tc_assert(neighbour->free_in == span->space + 1);
    return tc_spans_merge(span, neighbour);
}

TC_INLINE void absorb(struct tc_space *space, struct tc_lists *lists, struct tc_span *span,
                      struct tc_span *neighbour, char *start)
{
    tc_lists_remove(lists, neighbour);
    tc_span_set_range(span, start, span->size + neighbour->size);
    span->zero &= neighbour->zero;
    retire_record(space, neighbour);
}

struct tc_span *tc_space_put(struct tc_space *space, struct tc_span *span, enum tc_span_state state)
{
    assert_locked(space);
    tc_assert(span->state >= TC_SPAN_BUSY && span->state != TC_SPAN_SLAB);
    tc_assert(span->kind == TC_ORDINARY && (state == TC_SPAN_CLEAN || state == TC_SPAN_DIRTY));
    tc_assert(span->space == tc_space_index(space) && !span->free_in && !span->may_have_advice);
    struct tc_lists *lists = tc_space_lists(space, state);
    tc_lower(&space->used, span->size);
    if (state == TC_SPAN_DIRTY)
        tc_raise(&space->dirty, span->size);
    tc_span_set_state(span, state);
    tc_store(&span->offset, 0);

    struct tc_span *after = free_span_registered_at(span->space, tc_span_end(span));
    if (after && can_merge(span, after) && after->start == tc_span_end(span))
        absorb(space, lists, span, after, span->start);
    /* Only now: a stale entry may name the record just retired, which another thread can take. */
    struct tc_span *before = free_span_registered_at(span->space, span->start - TC_PAGE);
    if (before && can_merge(span, before) && tc_span_end(before) == span->start)
        absorb(space, lists, span, before, before->start);
    enlist(lists, span, state);
    return span;
}

bool tc_space_shorten(struct tc_space *space, struct tc_span *span, size_t size, bool rest_is_zero)
{
    tc_assert(size > 0 && size < span->size && span->space == tc_space_index(space));
    if (!tc_stash_reserve(&space->records, TC_SPAN_RECORD, 1))
        return false;
    struct tc_span *rest =
        take_record(space, span->space, span->start + size, span->size - size, rest_is_zero);
    tc_store_release(&span->size, size);
    tc_space_put(space, rest, TC_SPAN_DIRTY);
    return true;
}

void tc_space_append(struct tc_space *space, struct tc_span *span, struct tc_span *piece)
{
    tc_assert(tc_span_end(span) == piece->start && span->space == piece->space);
    tc_store_release(&span->size, span->size + piece->size);
    span->zero &= piece->zero;
    tc_pagemap_set_range(span->start, span->size, span);
    retire_record(space, piece);
}

struct tc_span *tc_space_new_record(struct tc_space *space, char *start, size_t size)
{
    tc_space_lock(space);
    bool has_one = tc_stash_reserve(&space->records, TC_SPAN_RECORD, 1);
    struct tc_span *span = has_one ? take_record(space, TC_NO_SPACE, start, size, true) : NULL;
    tc_space_unlock(space);
    return span;
}

void tc_space_drop_record(struct tc_space *space, struct tc_span *span)
{
    tc_space_lock(space);
    retire_record(space, span);
    tc_space_unlock(space);
}

void tc_space_adopt(struct tc_space *space, struct tc_span *span, enum tc_span_state state)
{
    tc_assert(span->space == TC_NO_SPACE || span->space == TC_SIDE_SPACE);
    tc_space_lock(space);
    tc_store(&span->space, tc_space_index(space));
    if (state == TC_SPAN_HUGE) {
        tc_raise(&space->huge_bytes, span->size);
        tc_raise(&space->huge_blocks, 1);
    } else {
        tc_raise(&space->mapped, span->size);
        tc_raise(&space->used, span->size);
        tc_store(&space->most_mapped, tc_max(space->most_mapped, space->mapped));
    }
    if (state <= TC_SPAN_DIRTY) {
        tc_space_put(space, span, state);
    } else {
        tc_pagemap_set_range(span->start, span->size, span);
        tc_span_set_state(span, state);
    }
    tc_space_unlock(space);
}

void tc_space_disown(struct tc_space *space, struct tc_span *span)
{
    assert_locked(space);
    tc_assert(span->space == tc_space_index(space) && !span->free_in);
    if (span->state == TC_SPAN_HUGE) {
        tc_lower(&space->huge_bytes, span->size);
        tc_lower(&space->huge_blocks, 1);
    } else {
        tc_lower(&space->mapped, span->size);
        tc_lower(&space->used, span->size);
    }
    tc_span_set_state(span, TC_SPAN_BUSY);
    tc_store(&span->space, TC_NO_SPACE);
}

struct tc_span *tc_space_give_regions(struct tc_space *space, size_t most)
{
    if (tc_lists_next(&space->dirty_spans, tc_list_of(TC_REGION)) == TC_LISTS)
        return NULL;
    tc_space_lock(space);
    struct tc_span *regions = tc_space_cut_regions(space, most);
    if (regions)
        tc_space_disown(space, regions);
    tc_space_unlock(space);
    return regions;
}
