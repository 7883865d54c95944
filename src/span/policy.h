/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps on dirty memory and on bets, and the size of mappings. Pure functions. */
#ifndef TC_SPAN_POLICY_H
#define TC_SPAN_POLICY_H

#include "base/bits.h"
#include "sys/memory.h"

/* Spaces trade memory, and purge it where they can, in aligned regions of this size. */
#define TC_REGION TC_HUGE_PAGE_SIZE

/*
 * From this size, saving a block's page faults or its clearing is worth a search or a system call.
 */
#define TC_WORTH_A_CALL (128 * TC_KIB)

/* Growth, or dirty bytes, between two reviews of the caps: less sharing, against looser caps. */
#define TC_REVIEW_STEP (256 * TC_KIB)

/* What a strategy decides. More and longer save page faults, and cost memory. */
struct tc_purge_policy {
    size_t floor;        /* dirty bytes that may always stay */
    unsigned live_shift; /* or the live bytes, shifted right by this */
    bool adapts;         /* whether the dirty pool grows when purged pages are missed */
    unsigned period_ms;  /* memory goes back after one whole period unused */
};

/* A shorter period would keep the purge thread busy, and a longer one the sleepers' caches. */
#define TC_LEAST_PERIOD_MS 80
#define TC_MOST_PERIOD_MS 3600000

/* The policy under which unused memory is gone within this time, which is two periods. */
TC_INLINE struct tc_purge_policy tc_policy_with_decay(struct tc_purge_policy policy, size_t ms)
{
    if (!ms)
        policy = (struct tc_purge_policy){.live_shift = 63};
    policy.period_ms = (unsigned)tc_min(tc_max(ms / 2, TC_LEAST_PERIOD_MS), TC_MOST_PERIOD_MS);
    return policy;
}

/* `keep` is what the dirty pool has grown by. */
TC_INLINE size_t tc_dirty_cap(struct tc_purge_policy policy, size_t live, size_t keep)
{
    return tc_max(policy.floor, live >> policy.live_shift) + keep;
}

/* Keep a quarter of the cap free, so that the next purge is not due at once. */
TC_INLINE size_t tc_dirty_target(struct tc_purge_policy policy, size_t live, size_t keep)
{
    return tc_dirty_cap(policy, live, 0) / 4 * 3 + keep;
}

/* Each kind of pool may add one part in this many of live memory to the peak, and so work less. */
#define TC_IDLE_SHARE 32
/* A request finds a gap that fits only among several. More gaps mean fewer page faults. */
#define TC_GAPS_PER_REQUEST 6

/* Of the pages that had to be faulted in again, one in this many may add to the peak as well. */
#define TC_MISSED_SHARE 8
/* But only as this many gaps: a small request needs a whole slab, which no such gap would hold. */
#define TC_MOST_GAPS_PER_REQUEST 256

/*
 * The cap while the heap grows for a request that no dirty span could hold. Most misses are only
 * guessed at. Those of a block that has `regrown` into the gap behind it are sure, and count in
 * full.
 */
TC_INLINE size_t tc_dirty_cap_in_growth(struct tc_purge_policy policy, size_t live, size_t keep,
                                        size_t regrown, size_t request)
{
    size_t gaps = TC_GAPS_PER_REQUEST * request +
                  tc_min(keep / TC_MISSED_SHARE, TC_MOST_GAPS_PER_REQUEST * request);
    size_t idle = tc_excess(live / TC_IDLE_SHARE, policy.floor);
    return policy.floor + tc_min(keep, idle + gaps + regrown);
}

/* Even with no room left, a pool may hold this much. Less would be purged at every review. */
#define TC_LEAST_UNDER_SOFT_LIMIT (4 * TC_REVIEW_STEP)

/*
 * What soft_limit makes of a pool's `cap`: it may fill the room that the `rest` of the heap leaves.
 * If that rest alone is over the limit, no purge can meet it, so the pool keeps as much as has been
 * `missed`. It always gets its idle share, for which the room leaves a margin.
 */
TC_INLINE size_t tc_cap_under_soft_limit(size_t cap, size_t soft_limit, size_t rest, size_t missed)
{
    if (!soft_limit)
        return cap;
    size_t least = tc_max(rest / TC_IDLE_SHARE, TC_LEAST_UNDER_SOFT_LIMIT);
    size_t room = tc_excess(soft_limit - soft_limit / TC_IDLE_SHARE, rest);
    return tc_min(cap, tc_max(rest > soft_limit ? missed : room, least));
}

/*
 * Whether a space has dirty memory to spare. If busy arenas lent their last
 * pieces, they would work in each other's spaces for good.
 */
TC_INLINE bool tc_space_can_lend(size_t dirty, size_t used, bool idle)
{
    return idle || dirty > used / TC_IDLE_SHARE + TC_REVIEW_STEP;
}

/* Threads that cannot run at once do not contend, and a larger space finds a fit more often. */
#define TC_SPACES_PER_CPU 2

TC_INLINE size_t tc_spaces_for(size_t cpus)
{
    return tc_min(cpus, TC_MAX_ARENAS) * TC_SPACES_PER_CPU;
}

/* Larger mappings take fewer calls and give longer runs, against unused address space. */
#define TC_LEAST_MAPPING TC_MIB
#define TC_MOST_MAPPING (64 * TC_MIB)

/* A space doubles, and leaves room behind a request for it to grow. */
TC_INLINE size_t tc_mapping_step(size_t mapped, size_t request)
{
    size_t size = tc_min(tc_max(mapped, 4 * request), TC_MOST_MAPPING);
    return size <= TC_LEAST_MAPPING ? TC_LEAST_MAPPING : tc_round_up(size, TC_REGION);
}

/*
 * Whether a space should unmap its clean spans. `kept` is what the last attempt had to leave.
 * The next waits until there is twice that, so that those spans are not looked at again and again.
 */
TC_INLINE bool tc_clean_is_surplus(size_t clean, size_t used, size_t kept)
{
    return clean > used + TC_MOST_MAPPING + 2 * kept;
}

/* A bet stays under one part in this many of what the program is known to have touched. */
#define TC_BET_SHARE 8

/* A larger block is not prefaulted: that would save the program time, but outlast a slice. */
#define TC_MOST_PREFAULTED TC_MIB

/*
 * The bytes that may be made resident before the program touches them. `similar` is what it has
 * been seen to fill in blocks of about this size, and `known` in blocks of any.
 */
TC_INLINE size_t tc_stake(size_t similar, size_t known, size_t used)
{
    return tc_min(similar, tc_min(known, used) / TC_BET_SHARE);
}

#endif
