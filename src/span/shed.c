/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing free spans, and purging or unmapping them. */
#include "span/shed.h"

#include "span/policy.h"
#include "span/resident.h"

/* Clean address space that a space may keep beyond its used bytes, to save mapping it again. */
#define CLEAN_KEPT (64 * TC_MIB)
/* Unmapping less than this gains little, and each hole counts against vm.max_map_count. */
#define LEAST_UNMAPPED (512 * TC_KIB)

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
    if (!tc_memory_unmap(span->start, span->size))
        return false;
    tc_space_lock(space);
    tc_space_retire_record(space, span);
    tc_space_unlock(space);
    return true;
}

/* Unmaps the whole units of a free span. Called with the lock, and returns without it. */
static bool unmap_units(struct tc_space *space, struct tc_span *free_span, size_t unit)
{
    enum tc_span_state state = free_span->state;
    struct tc_span *span = cut_units(space, free_span, unit, SIZE_MAX);
    if (span)
        tc_space_disown(space, span);
    tc_space_unlock(space);
    if (!span)
        return false;

    size_t size = span->size;
    if (tc_span_unmap(space, span)) {
        if (state == TC_SPAN_DIRTY)
            tc_resident_remove(size);
        return true;
    }
    tc_space_lock(space);
    tc_space_adopt(space, span);
    tc_space_put(space, span, state);
    tc_space_unlock(space);
    return false;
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

size_t tc_space_purge_one(struct tc_space *space, size_t wanted)
{
    tc_space_lock(space);
    struct tc_span *span = cut_victim(space, wanted);
    tc_space_unlock(space);
    if (!span)
        return 0;

    size_t purged = tc_memory_purge(span->start, span->size) ? span->size : 0;
    tc_resident_remove(purged);
    span->zero |= purged != 0;
    tc_space_lock(space);
    span = tc_space_put(space, span, purged ? TC_SPAN_CLEAN : TC_SPAN_DIRTY);
    size_t clean = space->mapped - space->used - space->dirty;
    if (purged && clean > space->used + CLEAN_KEPT && span->size >= 4 * TC_REGION)
        unmap_units(space, span, TC_REGION);
    else
        tc_space_unlock(space);
    return purged;
}

size_t tc_space_purge(struct tc_space *space, size_t wanted)
{
    size_t done = 0;
    for (size_t step = 1; step && done < wanted; done += step)
        step = tc_space_purge_one(space, wanted - done);
    return done;
}

static void unmap_larger_spans(struct tc_space *space, const struct tc_lists *lists)
{
    struct tc_span *largest;
    do {
        tc_space_lock(space);
        largest = tc_lists_descend(lists, NULL);
        if (!largest || largest->size < LEAST_UNMAPPED) {
            tc_space_unlock(space);
            return;
        }
    } while (unmap_units(space, largest, tc_page_size));
}

void tc_spaces_unmap_free(void)
{
    tc_for_each_space (space) {
        unmap_larger_spans(space, &space->clean_spans);
        unmap_larger_spans(space, &space->dirty_spans);
    }
}
