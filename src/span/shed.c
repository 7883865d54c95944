/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing free spans, and purging or unmapping them. */
#include "span/shed.h"

#include "span/bets.h"
#include "span/mappings.h"
#include "span/policy.h"
#include "span/resident.h"
#include "sys/futex.h"

/* A smaller piece keeps less beside a locked page, and takes more calls to find. */
#define LEAST_SET_ASIDE TC_MAX_PAGE_SIZE
/* Milliseconds to wait for other threads' purges, which may follow each other without end. */
#define MOST_WAITS 1000

/* Unmaps a span that has left the space. After a failure it is the space's again, in this state. */
static bool unmap_or_return(struct tc_space *space, struct tc_span *span, enum tc_span_state state)
{
    size_t size = span->size;
    if (!tc_span_unmap(space, span)) {
        tc_span_enter(space, span, state);
        return false;
    }
    if (state != TC_SPAN_CLEAN)
        tc_resident_remove(size);
    return true;
}

/* The free spans to unmap. A smaller one than `least_hole` goes only from the end of a mapping. */
struct choice {
    enum tc_span_state state;
    size_t least, least_hole, most;
};

static void unmap_free_spans(struct tc_space *space, struct choice choice)
{
    const struct tc_lists *lists = tc_space_lists(space, choice.state);
    struct tc_span *leaving = NULL;
    size_t holes = 0;
    tc_space_lock(space);
    for (struct tc_span *span = tc_lists_descend(lists, NULL), *next;
         span && span->list >= tc_list_of(choice.least); span = next) {
        next = tc_lists_descend(lists, span);
        bool hole = tc_would_leave_hole(span->start, span->size);
        if (span->size > choice.most ||
            (hole && (span->size < choice.least_hole || !tc_mappings_allow(++holes))))
            continue;
        if ((span = tc_space_cut_units(space, span, tc_page_size, SIZE_MAX))) {
            /* At once, or they would count as live, and so raise the allowance of idle memory. */
            tc_space_disown(space, span);
            span->next = leaving;
            leaving = span;
        }
    }
    tc_store(&space->clean_kept, tc_space_clean(space));
    tc_space_unlock(space);

    for (struct tc_span *span = leaving, *next; span; span = next) {
        next = span->next;
        tc_mappings_note_hole(span->start, span->size);
        unmap_or_return(space, span, choice.state);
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
        unmap_free_spans(space, (struct choice){TC_SPAN_CLEAN, 0, TC_LEAST_HOLE, SIZE_MAX});
        unmap_free_spans(space,
                         (struct choice){TC_SPAN_DIRTY, 0, SIZE_MAX, TC_LEAST_UNMAPPED_IN_NEED});
    }
}

/* Whole regions leave huge pages whole. Failing those, the largest span needs the fewest calls. */
static struct tc_span *cut_victim(struct tc_space *space, size_t wanted, enum tc_victims victims)
{
    struct tc_span *span = tc_space_cut_regions(space, wanted);
    struct tc_span *largest =
        span || victims == TC_ONLY_REGIONS ? NULL : tc_lists_descend(&space->dirty_spans, NULL);
    if (!largest)
        return span;
    /* The rest of the open region is about to be used. */
    struct tc_span *second = tc_lists_descend(&space->dirty_spans, largest);
    if (second && tc_span_end(largest) - TC_REGION == tc_load(&space->open_region))
        largest = second;
    span = tc_space_cut_units(space, largest, tc_page_size, SIZE_MAX);
    if (!span && (largest = tc_lists_find(&space->dirty_spans, tc_page_size, tc_page_size)))
        span = tc_space_cut_units(space, largest, tc_page_size, SIZE_MAX);
    return span;
}

/* Purges a BUSY span, or its start if a page is locked. Returns the bytes that become clean. */
static size_t purge_span(struct tc_space *space, struct tc_span *span)
{
    tc_assert(span->state == TC_SPAN_BUSY);
    size_t size = span->size;
    tc_usages_before_loss(span->start, size);
    tc_prepare_to_give_back(span->start, size);
    enum tc_purge_result result = tc_memory_try_purge(span->start, size);
    /* Unmapping ends a lock that the program has left on a large block, as it does on glibc. */
    if (result == TC_PURGE_MET_LOCK && size >= TC_REGION &&
        (!tc_would_leave_hole(span->start, size) || tc_mappings_allow(1)) &&
        unmap_or_return(tc_span_leave(span), span, TC_SPAN_BUSY))
        return size;
    while (result == TC_PURGE_MET_LOCK && size > LEAST_SET_ASIDE) {
        size = tc_round_up(size / 2, LEAST_SET_ASIDE);
        result = tc_memory_try_purge(span->start, size);
    }
    /* A process that has locked everything would otherwise be searched piece by piece. */
    while (result == TC_PURGE_MET_LOCK && size + LEAST_SET_ASIDE <= span->size &&
           tc_memory_try_purge(span->start + size, LEAST_SET_ASIDE) == TC_PURGE_MET_LOCK)
        size += LEAST_SET_ASIDE;

    tc_space_lock(space);
    if (result == TC_PURGE_FAILED ||
        (size < span->size && !tc_space_shorten(space, span, size, false)))
        size = 0;
    /* A locked piece counts as clean, since no more can be done for it; but it is not zero. */
    span->zero = size && result == TC_PURGED;
    tc_store(&space->clean_kept, tc_min(space->clean_kept, tc_space_clean(space)));
    tc_space_put(space, span, size ? TC_SPAN_CLEAN : TC_SPAN_DIRTY);
    tc_space_unlock(space);
    tc_resident_write_off(size, result == TC_PURGED);
    return size;
}

size_t tc_space_purge_one(struct tc_space *space, size_t wanted, enum tc_victims victims)
{
    tc_atomic_add(&space->shedding, 1);
    tc_space_lock(space);
    struct tc_span *span = cut_victim(space, wanted, victims);
    tc_space_unlock(space);
    size_t purged = span ? purge_span(space, span) : 0;
    if (purged && tc_clean_is_surplus(tc_space_clean(space), tc_load(&space->used),
                                      tc_load(&space->clean_kept)))
        unmap_surplus(space);
    tc_atomic_sub(&space->shedding, 1);
    return purged;
}

void tc_spaces_unmap_free(void)
{
    tc_for_each_space (space) {
        tc_atomic_add(&space->shedding, 1);
        for (enum tc_span_state state = TC_SPAN_CLEAN; state <= TC_SPAN_DIRTY; state++)
            unmap_free_spans(space, (struct choice){state, TC_LEAST_UNMAPPED_IN_NEED, 0, SIZE_MAX});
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
