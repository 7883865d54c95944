/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one controller of idle memory, which is dirty spans and the free bytes inside slabs. It
 * learns nothing from the program: tc_idle_allowance says how much may stay, from what is live now.
 *
 * A review holds the heap to that, and is due when the heap has grown or much has been freed.
 * Besides, what has not been needed for a whole period goes back. The callers hold no lock.
 */
#ifndef TC_ARENA_IDLE_H
#define TC_ARENA_IDLE_H

#include "base/tuning.h"
#include "sys/slice.h"

/* So many bytes, and the live ones shifted right by so much. */
struct tc_idle_cap {
    size_t floor;
    unsigned live_shift;
};

struct tc_idle_policy {
    struct tc_idle_cap always;
    struct tc_idle_cap at_peak; /* below an earlier peak, no purge could lower the peak */
    unsigned period_ms;
    size_t soft_limit; /* or zero */
};

struct tc_allowance {
    size_t always, at_peak;
};

TC_INLINE size_t tc_idle_cap_for(struct tc_idle_cap cap, size_t live)
{
    return cap.floor + (live >> cap.live_shift);
}

/*
 * What may be idle or cached under a soft limit. That is the room left, less a margin of what
 * strategy=memory lets stay; but at least that much, or every review would purge.
 */
TC_INLINE size_t tc_room_under(size_t soft_limit, size_t live)
{
    const struct tc_idle_policy frugal = TC_IDLE_FOR_MEMORY;
    size_t room = tc_excess(soft_limit - (soft_limit >> frugal.always.live_shift), live);
    size_t least = tc_max(live >> frugal.always.live_shift, frugal.always.floor);
    return soft_limit ? tc_max(room, least) : SIZE_MAX;
}

TC_INLINE struct tc_allowance tc_idle_allowance(struct tc_idle_policy policy, size_t live)
{
    size_t at_peak = tc_idle_cap_for(policy.at_peak, live);
    /* No purge can meet a limit that the live bytes alone have passed. */
    size_t room = policy.soft_limit && live > policy.soft_limit
                      ? at_peak
                      : tc_room_under(policy.soft_limit, live);
    size_t always = tc_min(tc_idle_cap_for(policy.always, live), room);
    return (struct tc_allowance){always, tc_min(at_peak, always)};
}

/* As the options in force make it. */
struct tc_idle_policy tc_idle_policy(void);

/* If the slice does not suffice, the review stays due. */
void tc_idle_review(struct tc_slice *slice);

/* How much of a live block could turn dirty, and stay. */
size_t tc_idle_room_for(size_t size);

/* What has lain unused throughout the period is then owed to the kernel. */
void tc_idle_end_period(void);
/* Purges what is owed, and what reviews have left in slabs. Returns whether that is all done. */
bool tc_idle_sweep(struct tc_slice *slice);

#endif
