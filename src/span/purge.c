/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Purging. */
#include "span/purge.h"

#include "span/resident.h"
#include "sys/options.h"

/* A space may gain at least this much between reviews: less sharing, against a looser cap. */
#define REVIEW_STEP (256 * TC_KIB)
/* Clean address space that a space may keep beyond its used bytes, to save mapping it again. */
#define CLEAN_KEPT (64 * TC_MIB)
/* Unmapping less than this gains little, and each hole counts against vm.max_map_count. */
#define LEAST_UNMAPPED (512 * TC_KIB)

static const struct tc_purge_policy POLICIES[] = {
    [TC_SPEED] = {.floor = 64 * TC_MIB, .live_shift = 0, .adapts = true, .period_ms = 10000},
    [TC_BALANCED] = {.floor = 4 * TC_MIB, .live_shift = 2, .adapts = true, .period_ms = 1000},
    [TC_MEMORY] = {.floor = TC_MIB, .live_shift = 5, .adapts = false, .period_ms = 250},
};

/* Updated without a lock: a lost update only shifts the cap a little. */
static struct {
    size_t bonus;
    size_t lately_returned;
} learned TC_LINE_ALIGNED;

struct totals {
    size_t live;
    size_t dirty;
    struct tc_space *dirtiest;
};

struct tc_purge_policy tc_purge_policy(void)
{
    struct tc_purge_policy policy = POLICIES[tc_options.strategy];
    size_t threshold = tc_load(&tc_options.trim_threshold);
    if (threshold != TC_UNSET)
        policy.floor = threshold;
    return policy;
}

static struct totals add_up(void)
{
    struct totals totals = {.dirtiest = tc_spaces};
    size_t most = 0;
    tc_for_each_space (space) {
        size_t dirty = tc_load(&space->dirty);
        totals.live += tc_load(&space->used) + tc_load(&space->huge_bytes);
        totals.dirty += dirty;
        if (dirty > most) {
            most = dirty;
            totals.dirtiest = space;
        }
    }
    return totals;
}

void tc_purge_note_returned(size_t size)
{
    tc_store(&learned.lately_returned, tc_load(&learned.lately_returned) + size);
}

static void note_growth(size_t size)
{
    size_t returned = tc_load(&learned.lately_returned);
    size_t regretted = tc_min(size, returned);
    if (regretted && tc_purge_policy().adapts) {
        tc_store(&learned.lately_returned, returned - regretted);
        tc_store(&learned.bonus, tc_load(&learned.bonus) + regretted);
    }
}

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

/* Returns the bytes purged, which is zero if this space can give no more. */
static size_t purge_one_span(struct tc_space *space, size_t wanted)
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

static size_t purge_space(struct tc_space *space, size_t wanted)
{
    size_t done = 0;
    for (size_t step = 1; step && done < wanted; done += step)
        step = purge_one_span(space, wanted - done);
    return done;
}

/* The totals are read afresh at each step, since other threads may be purging too. */
static void purge_down_to(size_t target, size_t most)
{
    size_t done = 0;
    for (size_t step = 1; step && done < most; done += step) {
        struct totals totals = add_up();
        size_t wanted = tc_min(tc_excess(totals.dirty, target), most - done);
        step = wanted ? purge_one_span(totals.dirtiest, wanted) : 0;
    }
    if (done)
        tc_purge_note_returned(done);
}

void tc_purge_review(void)
{
    tc_sharing_count(TC_GLOBAL_WRITES);
    struct tc_purge_policy policy = tc_purge_policy();
    size_t bonus = tc_load(&learned.bonus);
    struct totals totals = add_up();
    size_t cap = tc_dirty_cap(policy, totals.live, bonus);
    if (totals.dirty > cap) {
        purge_down_to(tc_dirty_target(policy, totals.live, bonus), totals.dirty);
        totals = add_up();
    }
    /* Half the headroom, because the cap falls as live memory turns dirty. */
    size_t share = tc_excess(cap, totals.dirty) / 2 / tc_load(&tc_spaces_in_use);
    tc_for_each_space (space)
        tc_store(&space->review_at, tc_load(&space->dirty) + tc_max(share, REVIEW_STEP));
}

bool tc_purge_has_room(size_t size)
{
    struct totals totals = add_up();
    return totals.dirty + size <=
           tc_dirty_cap(tc_purge_policy(), totals.live, tc_load(&learned.bonus));
}

void tc_purge_for_growth(size_t size, size_t request)
{
    size_t bonus = tc_load(&learned.bonus);
    note_growth(size);
    purge_down_to(tc_dirty_cap_in_growth(tc_purge_policy(), add_up().live, bonus, request), size);
}

void tc_purge_decay(void)
{
    /* A trim threshold is a promise that so much stays. */
    size_t threshold = tc_load(&tc_options.trim_threshold);
    size_t spare = tc_excess(add_up().dirty, threshold == TC_UNSET ? 0 : threshold);
    size_t purged = 0;
    tc_for_each_space (space) {
        tc_space_lock(space);
        size_t unused = space->dirty_low;
        space->dirty_low = space->dirty;
        tc_store(&space->padding, false); /* in case its thread was lost in a fork */
        tc_space_unlock(space);
        purged += purge_space(space, tc_min(unused, tc_excess(spare, purged)));
    }
    size_t bonus = tc_load(&learned.bonus);
    tc_store(&learned.bonus, tc_bonus_after_period(bonus, purged, add_up().dirty));
    tc_store(&learned.lately_returned, tc_load(&learned.lately_returned) / 2 + purged);
    tc_purge_review();
}

size_t tc_purge_all(size_t keep)
{
    size_t purged = 0;
    tc_for_each_space (space)
        purged +=
            purge_space(space, tc_min(tc_load(&space->dirty), tc_excess(add_up().dirty, keep)));
    tc_store(&learned.bonus, 0);
    tc_store(&learned.lately_returned, 0);
    tc_purge_review();
    return purged;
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

void tc_purge_addresses(void)
{
    tc_for_each_space (space) {
        unmap_larger_spans(space, &space->clean_spans);
        unmap_larger_spans(space, &space->dirty_spans);
    }
}
