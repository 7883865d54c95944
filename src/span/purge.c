/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing the space to purge, and keeping to the slice. */
#include "span/purge.h"

#include "span/regions.h"

size_t tc_bytes_in_use(void)
{
    size_t bytes = 0;
    tc_for_each_space (space)
        bytes += tc_load(&space->used) + tc_load(&space->huge_bytes);
    return bytes;
}

size_t tc_bytes_dirty(void)
{
    size_t bytes = 0;
    tc_for_each_space (space)
        bytes += tc_load(&space->dirty);
    return bytes;
}

void tc_purge_watch_for(size_t headroom)
{
    size_t share = tc_max(headroom / tc_load(&tc_spaces_in_use), TC_REVIEW_STEP);
    tc_for_each_space (space)
        tc_store(&space->review_at, tc_load(&space->dirty) + share);
}

static struct tc_space *dirtiest_space(void)
{
    struct tc_space *dirtiest = tc_spaces;
    tc_for_each_space (space) {
        if (tc_load(&space->dirty) > tc_load(&dirtiest->dirty))
            dirtiest = space;
    }
    return dirtiest;
}

/* A step is a region, unless the slice has time for more. */
static size_t purge_step(struct tc_space *space, size_t wanted, enum tc_victims victims,
                         struct tc_slice *slice)
{
    if (!wanted || tc_slice_is_over(slice))
        return 0;
    size_t purged =
        tc_space_purge_one(space, tc_min(wanted, tc_max(slice->own_bytes, TC_REGION)), victims);
    tc_slice_gave_back(slice, purged);
    return purged;
}

/* The total is read afresh at each step, since other threads may be purging too. */
size_t tc_purge_down_to(size_t target, size_t most, enum tc_victims victims, struct tc_slice *slice)
{
    size_t done = 0;
    for (size_t step = 1; step && done < most; done += step) {
        size_t wanted = tc_min(tc_excess(tc_bytes_dirty(), target), most - done);
        step = purge_step(dirtiest_space(), wanted, victims, slice);
    }
    return done;
}

void tc_purge_end_period(size_t keep)
{
    size_t spare = tc_excess(tc_bytes_dirty(), keep);
    tc_for_each_space (space) {
        tc_space_lock(space);
        size_t unused = tc_min(space->dirty_low, spare);
        space->dirty_low = space->dirty;
        tc_space_unlock(space);
        tc_store(&space->owed, unused);
        spare -= unused;
    }
}

bool tc_purge_owed(struct tc_slice *slice)
{
    tc_for_each_space (space) {
        for (size_t owed; (owed = tc_load(&space->owed));) {
            if (tc_slice_is_over(slice))
                return false;
            size_t purged = purge_step(space, owed, TC_ANY_SPANS, slice);
            /* The space's threshold was set for what was dirty then. */
            if (purged)
                tc_store(&tc_review_is_due, true);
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
        size_t wanted = tc_min(tc_load(&space->dirty), tc_excess(tc_bytes_dirty(), keep));
        for (size_t step = 1; step && wanted; wanted = tc_excess(wanted, step))
            purged += step = tc_space_purge_one(space, wanted, TC_ANY_SPANS);
    }
    /* The spaces' thresholds were set for what was dirty then. */
    tc_store(&tc_review_is_due, true);
    return purged;
}
