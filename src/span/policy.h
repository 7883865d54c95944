/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much dirty memory is kept, and when huge pages pay. Pure functions. */
#ifndef TC_SPAN_POLICY_H
#define TC_SPAN_POLICY_H

#include "base/bits.h"
#include "sys/memory.h"

/* Spaces trade memory, and purge it where they can, in aligned regions of this size. */
#define TC_REGION TC_HUGE_PAGE_SIZE

struct tc_purge_policy {
    size_t floor;        /* dirty bytes that may always stay */
    unsigned live_shift; /* or the live bytes, shifted right by this */
    bool adapts;         /* whether faulting purged pages back in raises the cap */
    unsigned period_ms;  /* dirty memory goes back after one whole period unused */
};

/* `bonus` is what the program has shown that it reuses, by faulting it back in. */
TC_INLINE size_t tc_dirty_cap(struct tc_purge_policy policy, size_t live, size_t bonus)
{
    return tc_max(policy.floor, live >> policy.live_shift) + bonus;
}

/* A purge goes this far under the cap, so that the next is some way off. */
TC_INLINE size_t tc_dirty_target(struct tc_purge_policy policy, size_t live, size_t bonus)
{
    return tc_dirty_cap(policy, live, 0) / 4 * 3 + bonus;
}

/*
 * The cap while the heap is growing: whatever stays then adds to the peak. But
 * blocks find a fit only among enough gaps: some for each request, and in a heap
 * that keeps faulting back what it purges, a share of the whole.
 */
TC_INLINE size_t tc_dirty_cap_in_growth(struct tc_purge_policy policy, size_t live, size_t bonus,
                                        size_t request)
{
    size_t gaps = 32 * request + tc_min(bonus / 8, live / 16);
    return tc_max(policy.floor / 2, live >> (policy.live_shift + 4)) +
           tc_min(tc_min(bonus, live / 2), gaps);
}

/* The bonus after a period in which `unused` dirty bytes lay untouched, and `dirty` remain. */
TC_INLINE size_t tc_bonus_after_period(size_t bonus, size_t unused, size_t dirty)
{
    bonus = tc_excess(bonus, unused);
    return bonus - tc_excess(bonus, dirty) / 8;
}

/*
 * Whether a space has dirty memory to spare. If busy arenas lent their last
 * pieces, they would work in each other's spaces for good.
 */
TC_INLINE bool tc_space_can_lend(size_t dirty, size_t used, bool idle)
{
    return idle || dirty >= 256 * TC_KIB + used / 32;
}

/*
 * How many spaces the arenas divide among them. Threads that cannot run at once
 * do not contend, and fewer, larger spaces find a dirty fit more often.
 */
TC_INLINE size_t tc_spaces_for(size_t cpus)
{
    return tc_min(cpus, TC_MAX_ARENAS) * 2;
}

#define TC_MOST_MAPPING_STEP (64 * TC_MIB)

/* How much a space maps at a time: few calls and long runs, against unused address space. */
TC_INLINE size_t tc_mapping_step(size_t mapped, size_t request)
{
    return tc_round_up(
        tc_min(tc_max(tc_max(mapped, 4 * request), 4 * TC_MIB), TC_MOST_MAPPING_STEP), TC_REGION);
}

/*
 * Whether a space should unmap its clean spans. Some save mapping again. `kept` is what the
 * last attempt had to leave: waiting for that to double spreads the cost of looking at it.
 */
TC_INLINE bool tc_clean_is_surplus(size_t clean, size_t used, size_t kept)
{
    return clean > used + TC_MOST_MAPPING_STEP + 2 * kept;
}

/* A space of this size can afford the unused part of one huge page. */
#define TC_LARGE_ENOUGH (4 * TC_MIB)

/*
 * `dense` is the fresh memory that the program has been seen to fill, less twice
 * what it has left empty. The stake on its filling the next request too is kept
 * in proportion.
 */
TC_INLINE bool tc_huge_pages_pay(size_t dense, size_t used, size_t request)
{
    return used >= TC_LARGE_ENOUGH && tc_max(request, TC_HUGE_PAGE_SIZE) <= 2 * dense;
}

/* Spaces that all grow at once would each add a huge page to the peak. */
TC_INLINE bool tc_may_pad(size_t spaces_padding, size_t live)
{
    return spaces_padding * TC_HUGE_PAGE_SIZE <= live / 256;
}

TC_INLINE size_t tc_dense_after_probe(size_t dense, size_t probed, bool filled)
{
    /* However long the record, a few empty findings in a row must be able to undo it. */
    const size_t forgiven = 8 * TC_MIB;
    return filled ? dense + probed : tc_excess(tc_min(dense, dense / 4 + forgiven), 2 * probed);
}

#endif
