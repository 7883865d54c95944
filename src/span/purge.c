/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cap on dirty memory, and the purges that hold it. */
#include "span/purge.h"

#include "base/pool.h"
#include "span/bets.h"
#include "span/shed.h"
#include "sys/options.h"

static const struct tc_purge_policy POLICIES[] = {
    [TC_SPEED] = {.floor = 64 * TC_MIB, .live_shift = 0, .adapts = true, .period_ms = 10000},
    [TC_BALANCED] = {.floor = 4 * TC_MIB, .live_shift = 2, .adapts = true, .period_ms = 1000},
    [TC_MEMORY] = {.floor = TC_MIB, .live_shift = 5, .adapts = false, .period_ms = 250},
};

/* Each space notes its own low-water mark. A lost update here only shifts the cap a little. */
static struct tc_pool dirty_pool TC_LINE_ALIGNED;
static size_t regrown; /* the part of what it has grown by that blocks missed as they grew */

struct totals {
    size_t live;
    size_t dirty;
    struct tc_space *dirtiest;
};

static size_t trim_threshold(void)
{
    bool never = tc_load(&tc_options.decay_ms) == TC_DECAY_NEVER;
    return never ? PTRDIFF_MAX / 2 : tc_load(&tc_options.trim_threshold);
}

struct tc_purge_policy tc_purge_policy(void)
{
    struct tc_purge_policy policy = POLICIES[tc_load(&tc_options.strategy)];
    size_t decay_ms = tc_load(&tc_options.decay_ms);
    if (decay_ms < TC_DECAY_NEVER)
        policy = tc_policy_with_decay(policy, decay_ms);
    size_t threshold = trim_threshold();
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

size_t tc_bytes_in_use(void)
{
    return add_up().live;
}

size_t tc_bytes_dirty(void)
{
    return add_up().dirty;
}

/* What it grew by under an earlier strategy does not count. */
static struct tc_pool read_pool(void)
{
    return (struct tc_pool){.keep = tc_purge_policy().adapts ? tc_load(&dirty_pool.keep) : 0,
                            .spilled = tc_load(&dirty_pool.spilled)};
}

static void write_pool(struct tc_pool pool)
{
    tc_store(&dirty_pool.keep, pool.keep);
    tc_store(&dirty_pool.spilled, pool.spilled);
    if (tc_load(&regrown) > pool.keep)
        tc_store(&regrown, pool.keep);
}

size_t tc_purge_soft_cap(size_t cap, size_t rest)
{
    return tc_cap_under_soft_limit(cap, tc_load(&tc_options.soft_limit), rest, read_pool().keep);
}

/* Pages that have been purged inside slabs are in use, but not resident. */
static size_t soft_dirty_cap(size_t cap, struct totals totals)
{
    return tc_purge_soft_cap(cap, tc_excess(tc_resident_bytes(), totals.dirty));
}

void tc_purge_note_spill(size_t size)
{
    struct tc_pool pool = read_pool();
    tc_pool_note_spill(&pool, size);
    write_pool(pool);
}

/* A step is a region, unless the slice has time for more. */
static size_t purge_step(struct tc_space *space, size_t wanted, struct tc_slice *slice)
{
    if (!wanted || tc_slice_is_over(slice))
        return 0;
    size_t purged = tc_space_purge_one(space, tc_min(wanted, tc_max(slice->own_bytes, TC_REGION)));
    tc_slice_gave_back(slice, purged);
    return purged;
}

/* The totals are read afresh at each step, since other threads may be purging too. */
static size_t purge_down_to(size_t target, size_t most, struct tc_slice *slice)
{
    size_t done = 0;
    for (size_t step = 1; step && done < most; done += step) {
        struct totals totals = add_up();
        step = purge_step(totals.dirtiest, tc_min(tc_excess(totals.dirty, target), most - done),
                          slice);
    }
    if (done)
        tc_purge_note_spill(done);
    return done;
}

/* A program that passes the soft limit in every round misses pages each time, without end. */
static void bound_growth_of_pool(void)
{
    size_t soft_limit = tc_load(&tc_options.soft_limit);
    if (soft_limit && tc_load(&dirty_pool.keep) > soft_limit && tc_bytes_in_use() <= soft_limit)
        tc_store(&dirty_pool.keep, soft_limit);
}

void tc_purge_review(struct tc_slice *slice)
{
    bound_growth_of_pool();
    tc_sharing_count(TC_GLOBAL_WRITES);
    struct tc_purge_policy policy = tc_purge_policy();
    size_t keep = read_pool().keep;
    struct totals totals = add_up();
    size_t usual_cap = tc_dirty_cap(policy, totals.live, keep);
    size_t cap = soft_dirty_cap(usual_cap, totals);
    size_t target = tc_dirty_target(policy, totals.live, keep);
    if (cap < usual_cap)
        target = tc_min(target, cap - TC_REVIEW_STEP);
    if (totals.dirty > cap && purge_down_to(target, totals.dirty, slice)) {
        totals = add_up();
        if (totals.dirty > cap)
            tc_store(&tc_review_is_due, true);
    }
    /* Half the headroom, because the cap falls as live memory turns dirty. */
    size_t share = tc_excess(cap, totals.dirty) / 2 / tc_load(&tc_spaces_in_use);
    tc_for_each_space (space)
        tc_store(&space->review_at, tc_load(&space->dirty) + tc_max(share, TC_REVIEW_STEP));
}

void tc_purge_note_miss(size_t size)
{
    struct tc_pool pool = read_pool();
    if (pool.spilled && tc_purge_policy().adapts) {
        pool.keep += tc_pool_note_miss(&pool, size);
        write_pool(pool);
    }
}

void tc_purge_note_regrowth(size_t size)
{
    if (tc_load(&dirty_pool.spilled))
        tc_store(&regrown, tc_load(&regrown) + size);
}

size_t tc_purge_for_growth(size_t size, size_t request, size_t live, struct tc_slice *slice)
{
    struct tc_purge_policy policy = tc_purge_policy();
    struct tc_pool pool = read_pool();
    /* The rest of a region that has just been opened to a huge page is about to be used. */
    size_t open = 0;
    tc_for_each_space (space)
        open += tc_load(&space->open_region) ? TC_REGION : 0;
    size_t cap =
        tc_max(tc_dirty_cap_in_growth(policy, live, pool.keep, tc_load(&regrown), request), open);
    return purge_down_to(cap, size, slice);
}

bool tc_purge_has_room(size_t size)
{
    struct totals totals = add_up();
    size_t cap = tc_dirty_cap(tc_purge_policy(), totals.live, read_pool().keep);
    totals.dirty += size;
    return totals.dirty <= soft_dirty_cap(cap, totals);
}

void tc_purge_end_period(void)
{
    /* A trim threshold is a promise that so much stays. */
    size_t threshold = trim_threshold();
    size_t dirty = add_up().dirty;
    size_t spare = tc_excess(dirty, threshold == TC_UNSET ? 0 : threshold);
    struct tc_pool pool = read_pool();
    tc_for_each_space (space) {
        tc_space_withdraw_advice(space);
        tc_space_lock(space);
        size_t unused = tc_min(space->dirty_low, spare - pool.low);
        space->dirty_low = space->dirty;
        tc_space_unlock(space);
        tc_store(&space->owed, unused);
        pool.low += unused;
    }
    tc_pool_end_period(&pool, dirty);
    write_pool(pool);
    tc_store(&tc_review_is_due, true);
}

bool tc_purge_owed(struct tc_slice *slice)
{
    tc_for_each_space (space) {
        for (size_t owed; (owed = tc_load(&space->owed));) {
            if (tc_slice_is_over(slice))
                return false;
            size_t purged = purge_step(space, owed, slice);
            if (purged || !tc_slice_is_over(slice))
                tc_store(&space->owed, purged ? tc_excess(owed, purged) : 0);
        }
    }
    return true;
}

size_t tc_purge_all(size_t keep)
{
    size_t purged = 0;
    tc_for_each_space (space) {
        size_t wanted = tc_min(tc_load(&space->dirty), tc_excess(add_up().dirty, keep));
        for (size_t step = 1; step && wanted; wanted = tc_excess(wanted, step))
            purged += step = tc_space_purge_one(space, wanted);
    }
    write_pool((struct tc_pool){0});
    tc_purge_review(&TC_ENDLESS_SLICE);
    return purged;
}
