/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measuring idle memory, and purging what is over the allowance. */
#include "arena/idle.h"

#include "arena/pages.h"
#include "arena/shelf.h"
#include "span/bets.h"
#include "span/purge.h"
#include "span/regions.h"
#include "sys/options.h"

#include <limits.h>

#define NO_SHARE 63
#define NO_CAP (PTRDIFF_MAX / 2)

static const struct tc_idle_policy POLICIES[] = {
    [TC_SPEED] = TC_IDLE_FOR_SPEED,
    [TC_BALANCED] = TC_IDLE_FOR_BALANCE,
    [TC_MEMORY] = TC_IDLE_FOR_MEMORY,
};

/* As the last review left them. A lost update only shifts a purge. */
static struct {
    size_t peak; /* the most that has been held in this period */
    size_t in_slabs;
    size_t live_at_sweep;
    uint8_t swept_period;
} last TC_LINE_ALIGNED;

/* held = live + dirty + in_slabs, where `live` has the cached blocks too. */
struct heap {
    size_t held, live, dirty, in_slabs;
    struct tc_allowance allowed;
};

/* A trim threshold is a promise that so much stays. */
static size_t trim_threshold(void)
{
    bool never = tc_load(&tc_options.decay_ms) == TC_DECAY_NEVER;
    return never ? NO_CAP : tc_load(&tc_options.trim_threshold);
}

struct tc_idle_policy tc_idle_policy(void)
{
    size_t strategy = tc_load(&tc_options.strategy);
    size_t decay_ms = tc_load(&tc_options.decay_ms);
    struct tc_idle_policy policy = POLICIES[strategy];
    /* With the purge thread, age alone brings a process down that makes no more calls. */
    if (strategy == TC_SPEED || (strategy == TC_BALANCED && tc_load(&tc_options.purge_thread)))
        policy.always.floor = NO_CAP;
    if (!decay_ms)
        policy.always = (struct tc_idle_cap){0, NO_SHARE};
    /* Unused memory is gone within two periods. A round must not take a busy thread for quiet. */
    if (decay_ms < TC_DECAY_NEVER)
        policy.period_ms =
            (unsigned)tc_min(tc_max(decay_ms / 2, TC_ROUNDS_PER_PERIOD * TC_QUIET_MS), UINT_MAX);
    if (trim_threshold() != TC_UNSET)
        policy.always.floor = policy.at_peak.floor = trim_threshold();
    policy.soft_limit = tc_load(&tc_options.soft_limit);
    return policy;
}

static struct heap measure(void)
{
    struct heap heap = {tc_resident_bytes(), tc_bytes_out(), .dirty = tc_bytes_dirty()};
    heap.in_slabs = tc_excess(heap.held, heap.live + heap.dirty);
    heap.allowed = tc_idle_allowance(tc_idle_policy(), heap.live);
    return heap;
}

/* Much of the free bytes in slabs may share pages with live blocks, so dirty spans keep a part. */
static size_t dirty_cap(struct heap heap)
{
    return tc_max(tc_excess(heap.allowed.always, heap.in_slabs), heap.allowed.at_peak);
}

static size_t excess_in_slabs(struct heap heap)
{
    return tc_excess(heap.in_slabs,
                     tc_max(tc_excess(heap.allowed.always, heap.dirty), heap.allowed.at_peak));
}

/*
 * Growth past the peak is paid for with idle memory. Returns whether that has been done. A little
 * goes unpaid, or a program whose gaps are all too short would purge and fault them in for ever.
 */
static bool pay_for_growth(struct heap heap, size_t request, struct tc_slice *slice)
{
    size_t peak = tc_load(&last.peak);
    size_t due = tc_excess(heap.held, peak);
    if (!due)
        return true;
    /* What waits in depots could serve the growth to come. */
    if (tc_depots_capacity() > TC_REVIEW_STEP)
        tc_arenas_drain_depots(false);
    size_t unpaid = heap.dirty + heap.in_slabs < heap.allowed.always ? due / TC_UNPAID_SHARE : 0;
    due -= unpaid;
    /* The rest of a region that a space has just taken for a huge page is about to be used. */
    size_t open = tc_huge_pages_are_on() ? tc_load(&tc_spaces_in_use) * TC_REGION : 0;
    size_t kept = tc_max(heap.allowed.at_peak, open);
    due = tc_excess(due, tc_purge((struct tc_purge){due, kept, TC_ONLY_REGIONS, NULL}, slice));
    /*
     * Pieces of regions give way to the free bytes in slabs, which are dearer to purge. But enough
     * stay that a request like this one may find a fit among them.
     */
    size_t choice =
        tc_min(request, TC_LEAST_IN_PIECES / TC_PIECES_PER_REQUEST) * TC_PIECES_PER_REQUEST;
    kept = tc_excess(tc_max(kept, TC_LEAST_IN_PIECES), 2 * heap.in_slabs);
    kept = tc_max(kept, tc_max(choice, open / 2));
    due = tc_excess(due, tc_purge((struct tc_purge){.most = due, .keep = kept}, slice));
    size_t in_slabs = tc_min(due, tc_excess(heap.in_slabs, heap.allowed.at_peak + open));
    if (in_slabs)
        due = tc_excess(due, tc_slabs_purge(TC_SPARE_SLABS, in_slabs, slice));
    bool out_of_time = due && tc_slice_is_over(slice);
    tc_store(&last.peak, peak + unpaid + (out_of_time ? 0 : due));
    return !out_of_time;
}

/* It leaves a part of the cap free, so that the next purge is not due at once. */
static bool hold_dirty_cap(struct heap heap, struct tc_slice *slice)
{
    size_t cap = dirty_cap(heap);
    if (heap.dirty <= cap)
        return true;
    size_t purged = tc_purge(
        (struct tc_purge){.most = heap.dirty, .keep = cap - cap / TC_HEADROOM_SHARE}, slice);
    return heap.dirty - tc_min(purged, heap.dirty) <= cap || !tc_slice_is_over(slice);
}

/*
 * A program that is freeing everything would pay for purges in slabs that are about to empty. So a
 * review takes only as much as has been freed in slabs since the last, and leaves the rest to a
 * sweep.
 */
static void hold_slabs(struct heap heap, struct tc_slice *slice)
{
    size_t freed = tc_excess(heap.in_slabs, tc_load(&last.in_slabs));
    size_t due = tc_min(excess_in_slabs(heap), freed);
    if (due) {
        slice->own_bytes = tc_max(slice->own_bytes, due);
        tc_slabs_purge(TC_CHEAP_SLABS, due, slice);
    }
}

void tc_idle_review(struct tc_slice *slice)
{
    tc_sharing_count(TC_GLOBAL_WRITES);
    /* A call may give back twice the bytes that it asked for, so half of that is its request. */
    bool done = pay_for_growth(measure(), slice->own_bytes / 2, slice);
    done &= hold_dirty_cap(measure(), slice);
    hold_slabs(measure(), slice);
    if (!done)
        tc_ask_for_review();

    struct heap heap = measure();
    tc_store(&last.in_slabs, heap.in_slabs);
    /* A heap that is over its allowance pays for all growth, whatever its peak has been. */
    if (done && heap.dirty + heap.in_slabs > heap.allowed.always)
        tc_store(&last.peak, heap.held);
    /* Spans and slabs share the headroom, and the allowance falls as live memory turns idle. */
    size_t headroom = tc_excess(heap.allowed.always, heap.dirty + heap.in_slabs) / 4;
    tc_purge_watch_for(headroom);
    tc_arenas_watch_for(headroom);
}

size_t tc_idle_room_for(size_t size)
{
    struct heap heap = measure();
    heap.allowed = tc_idle_allowance(tc_idle_policy(), tc_excess(heap.live, size));
    return tc_min(size, tc_excess(dirty_cap(heap), heap.dirty));
}

void tc_idle_end_period(void)
{
    tc_atomic_add(&tc_period, 1);
    tc_purge_end_period(trim_threshold() == TC_UNSET ? 0 : trim_threshold());
    tc_store(&last.peak, tc_resident_bytes());
    tc_ask_for_review();
}

bool tc_idle_sweep(struct tc_slice *slice)
{
    if (!tc_purge_owed(slice))
        return false;
    if (last.swept_period != tc_load(&tc_period)) {
        tc_slabs_purge(TC_OLD_SLABS, SIZE_MAX, slice);
        if (tc_slice_is_over(slice))
            return false;
        last.swept_period = tc_load(&tc_period);
    }
    /* While live memory is falling fast, the slabs may be about to empty by themselves. */
    struct heap heap = measure();
    bool falling = tc_excess(tc_load(&last.live_at_sweep), heap.live) > heap.allowed.at_peak;
    size_t due = falling ? 0 : excess_in_slabs(heap);
    bool done =
        !due || tc_slabs_purge(TC_SPARE_SLABS, due, slice) >= due || !tc_slice_is_over(slice);
    if (done)
        tc_store(&last.live_at_sweep, heap.live);
    return done;
}
