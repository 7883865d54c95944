/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing free spans, and purging or unmapping them. */
#include "span/shed.h"

#include "span/bets.h"
#include "span/policy.h"
#include "span/resident.h"
#include "sys/futex.h"

/*
 * Each hole in a mapping counts against vm.max_map_count, so only a free span of this size is
 * worth one; or of the second, in a process that is short of address space.
 */
#define LEAST_HOLE (4 * TC_REGION)
#define LEAST_HOLE_IN_NEED (512 * TC_KIB)
/* A smaller piece keeps less beside a locked page, and takes more calls to find. */
#define LEAST_SET_ASIDE TC_MAX_PAGE_SIZE
/* Milliseconds to wait for other threads' purges, which may follow each other without end. */
#define MOST_WAITS 1000

/* Cuts up to `most` bytes, in whole aligned units, from the end of a free span. */
static struct tc_span *cut_units(struct tc_space *space, struct tc_span *span, size_t unit,
                                 size_t most)
{
    char *start = tc_align_up(span->start, unit);
    char *end = tc_align_down(tc_span_end(span), unit);
    if (start >= end)
        return NULL;
    size_t size = tc_round_up(tc_min((size_t)(end - start), most), unit);
    return tc_space_cut(space, span, end - size, size);
}

bool tc_span_unmap(struct tc_space *space, struct tc_span *span)
{
    tc_assert(span->state == TC_SPAN_BUSY && span->space == TC_NO_SPACE);
    tc_space_withdraw_advice(space);
    if (!span->zero) {
        tc_usage_before_loss(&space->usage, span->start, span->size);
        tc_memory_split_around(span->start, span->size);
    }
    if (!tc_memory_unmap(span->start, span->size))
        return false;
    tc_space_lock(space);
    tc_space_retire_record(space, span);
    tc_space_unlock(space);
    return true;
}

/* Whether any space has the page. A hint, since the others are not locked. */
static bool is_in_a_space(const char *page)
{
    const struct tc_span *span = tc_pagemap_get(page, 0);
    if (span && tc_load(&span->free_in) &&
        (uintptr_t)page - (uintptr_t)tc_load(&span->start) < tc_load(&span->size))
        return true;
    span = tc_span_containing(page);
    return span && tc_span_state(span) != TC_SPAN_HUGE;
}

static bool would_leave_hole(const struct tc_span *span)
{
    return is_in_a_space(span->start - TC_PAGE) && is_in_a_space(tc_span_end(span));
}

/* Unmaps the spans of one state up to `largest`, but for those that would leave a small hole. */
static void unmap_free_spans(struct tc_space *space, enum tc_span_state state, size_t least_hole,
                             size_t largest)
{
    const struct tc_lists *lists = tc_space_lists(space, state);
    struct tc_span *leaving = NULL;
    tc_space_lock(space);
    for (struct tc_span *span = tc_lists_descend(lists, NULL), *next; span; span = next) {
        next = tc_lists_descend(lists, span);
        if (span->size <= largest && (span->size >= least_hole || !would_leave_hole(span)) &&
            (span = cut_units(space, span, tc_page_size, SIZE_MAX))) {
            tc_space_disown(space, span);
            span->next = leaving;
            leaving = span;
        }
    }
    space->clean_kept = tc_space_clean(space);
    tc_space_unlock(space);

    for (struct tc_span *span = leaving, *next; span; span = next) {
        next = span->next;
        size_t size = span->size;
        if (!tc_span_unmap(space, span)) {
            tc_space_lock(space);
            tc_space_adopt(space, span);
            tc_space_put(space, span, state);
            tc_space_unlock(space);
        } else if (state == TC_SPAN_DIRTY) {
            tc_resident_remove(size);
        }
    }
}

/*
 * Small dirty spans are the last to be purged, and one between two holes would keep a mapping of
 * its own for ever; so they go too. Unmapping spans of one state can leave those of the other at
 * the end of a mapping, hence the second pass.
 */
static void unmap_surplus(struct tc_space *space)
{
    for (int pass = 0; pass < 2; pass++) {
        unmap_free_spans(space, TC_SPAN_CLEAN, LEAST_HOLE, SIZE_MAX);
        unmap_free_spans(space, TC_SPAN_DIRTY, SIZE_MAX, TC_REGION);
    }
}

/* The largest span needs the fewest calls, and whole regions leave huge pages whole. */
static struct tc_span *cut_victim(struct tc_space *space, size_t wanted)
{
    struct tc_span *largest = tc_lists_descend(&space->dirty_spans, NULL);
    if (!largest)
        return NULL;
    struct tc_span *span = cut_units(space, largest, TC_REGION, wanted);
    if (!span)
        span = cut_units(space, largest, tc_page_size, SIZE_MAX);
    if (!span && (largest = tc_lists_find(&space->dirty_spans, tc_page_size, tc_page_size)))
        span = cut_units(space, largest, tc_page_size, SIZE_MAX);
    return span;
}

/* Purges a BUSY span, or its start if a page is locked. Returns the bytes that become clean. */
static size_t purge_span(struct tc_space *space, struct tc_span *span)
{
    tc_assert(span->state == TC_SPAN_BUSY);
    size_t size = span->size;
    tc_space_withdraw_advice(space);
    tc_usage_before_loss(&space->usage, span->start, size);
    tc_memory_split_around(span->start, size);
    enum tc_purge_result result;
    while ((result = tc_memory_try_purge(span->start, size)) == TC_PURGE_MET_LOCK &&
           size > LEAST_SET_ASIDE)
        size = tc_round_up(size / 2, LEAST_SET_ASIDE);
    /* A process that has locked everything would otherwise be searched piece by piece. */
    while (result == TC_PURGE_MET_LOCK && size + LEAST_SET_ASIDE <= span->size &&
           tc_memory_try_purge(span->start + size, LEAST_SET_ASIDE) == TC_PURGE_MET_LOCK)
        size += LEAST_SET_ASIDE;

    tc_space_lock(space);
    if (result == TC_PURGE_FAILED ||
        (size < span->size && !tc_space_shorten(space, span, size, false)))
        size = 0;
    /*
     * A locked piece is set aside as clean, since no more can be done for it; but it is not zero.
     */
    span->zero = size && result == TC_PURGED;
    space->clean_kept = tc_min(space->clean_kept, tc_space_clean(space));
    tc_space_put(space, span, size ? TC_SPAN_CLEAN : TC_SPAN_DIRTY);
    tc_space_unlock(space);
    tc_resident_write_off(size, result == TC_PURGED);
    return size;
}

static size_t purge_one(struct tc_space *space, size_t wanted)
{
    tc_space_lock(space);
    struct tc_span *span = cut_victim(space, wanted);
    tc_space_unlock(space);
    size_t purged = span ? purge_span(space, span) : 0;
    tc_space_lock(space);
    bool surplus = tc_clean_is_surplus(tc_space_clean(space), space->used, space->clean_kept);
    tc_space_unlock(space);
    if (purged && surplus)
        unmap_surplus(space);
    return purged;
}

/* A free span is all dirty or all clean. Counting the pages again could pass the limit. */
void tc_span_free_part_purged(struct tc_span *span, size_t purged)
{
    struct tc_space *space = &tc_spaces[span->space];
    span->zero = tc_memory_purge(span->start, span->size);
    tc_resident_write_off(span->size - purged, span->zero);
    tc_space_lock(space);
    tc_space_put(space, span, TC_SPAN_CLEAN);
    tc_space_unlock(space);
}

size_t tc_space_purge_one(struct tc_space *space, size_t wanted)
{
    tc_atomic_add(&space->shedding, 1);
    size_t purged = purge_one(space, wanted);
    tc_atomic_sub(&space->shedding, 1);
    return purged;
}

void tc_spaces_unmap_free(void)
{
    tc_for_each_space (space) {
        tc_atomic_add(&space->shedding, 1);
        unmap_free_spans(space, TC_SPAN_CLEAN, LEAST_HOLE_IN_NEED, SIZE_MAX);
        unmap_free_spans(space, TC_SPAN_DIRTY, LEAST_HOLE_IN_NEED, SIZE_MAX);
        tc_atomic_sub(&space->shedding, 1);
    }
}

bool tc_spaces_await_shedding(void)
{
    unsigned waits = 0;
    tc_for_each_space (space) {
        for (; tc_load(&space->shedding) && waits < MOST_WAITS; waits++)
            tc_sleep_ms(1);
    }
    return waits != 0;
}
