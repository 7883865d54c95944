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

/* The total is read afresh at each step, since other threads may be purging too. */
size_t tc_purge(struct tc_purge purge, struct tc_slice *slice)
{
    size_t done = 0;
    for (size_t step = 1; step && done < purge.most; done += step) {
        size_t wanted = tc_min(tc_excess(tc_bytes_dirty(), purge.keep), purge.most - done);
        if (!wanted || tc_slice_is_over(slice))
            break;
        /* A step is a region, unless the slice has time for more. */
        step =
            tc_space_purge_one(purge.space ? purge.space : dirtiest_space(),
                               tc_min(wanted, tc_max(slice->own_bytes, TC_REGION)), purge.victims);
        tc_slice_gave_back(slice, step);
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

/* These two ask for a review, since the spaces' thresholds were set for what was dirty before. */
bool tc_purge_owed(struct tc_slice *slice)
{
    tc_for_each_space (space) {
        size_t owed = tc_load(&space->owed);
        size_t purged = tc_purge((struct tc_purge){.most = owed, .space = space}, slice);
        bool unfinished = purged < owed && tc_slice_is_over(slice);
        tc_store(&space->owed, unfinished ? owed - purged : 0);
        if (purged)
            tc_ask_for_review();
        if (unfinished)
            return false;
    }
    return true;
}

size_t tc_purge_all(size_t keep)
{
    size_t purged = 0;
    tc_for_each_space (space) {
        struct tc_purge all = {.most = tc_load(&space->dirty), .keep = keep, .space = space};
        purged += tc_purge(all, &TC_ENDLESS_SLICE);
    }
    tc_ask_for_review();
    return purged;
}
