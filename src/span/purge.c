/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cap on dirty memory, and the purges that hold it. */
#include "span/purge.h"

#include "span/shed.h"
#include "sys/options.h"

/* A space may gain at least this much between reviews: less sharing, against a looser cap. */
#define REVIEW_STEP (256 * TC_KIB)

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

/* The totals are read afresh at each step, since other threads may be purging too. */
static void purge_down_to(size_t target, size_t most)
{
    size_t done = 0;
    for (size_t step = 1; step && done < most; done += step) {
        struct totals totals = add_up();
        size_t wanted = tc_min(tc_excess(totals.dirty, target), most - done);
        step = wanted ? tc_space_purge_one(totals.dirtiest, wanted) : 0;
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
        tc_space_unlock(space);
        purged += tc_space_purge(space, tc_min(unused, tc_excess(spare, purged)));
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
            tc_space_purge(space, tc_min(tc_load(&space->dirty), tc_excess(add_up().dirty, keep)));
    tc_store(&learned.bonus, 0);
    tc_store(&learned.lately_returned, 0);
    tc_purge_review();
    return purged;
}
