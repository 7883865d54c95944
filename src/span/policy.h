/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When a space lends, maps and unmaps. Pure functions. */
#ifndef TC_SPAN_POLICY_H
#define TC_SPAN_POLICY_H

#include "base/tuning.h"
#include "span/regions.h"

/*
 * Whether a space has dirty memory to spare. If busy arenas lent their last
 * pieces, they would work in each other's spaces for good.
 */
TC_INLINE bool tc_space_can_lend(size_t dirty, size_t used, bool idle)
{
    return idle || dirty > used / TC_UNLENT_SHARE + TC_REVIEW_STEP;
}

TC_INLINE size_t tc_spaces_for(size_t cpus)
{
    return tc_min(cpus, TC_MAX_ARENAS) * TC_SPACES_PER_CPU;
}

/* A space doubles, and leaves room behind a request for it to grow. */
TC_INLINE size_t tc_mapping_step(size_t mapped, size_t request)
{
    size_t size = tc_min(tc_max(mapped, 4 * request), TC_MOST_MAPPING);
    return size <= TC_LEAST_MAPPING ? TC_LEAST_MAPPING : tc_round_up(size, TC_REGION);
}

/*
 * Whether a space should unmap its clean spans. `kept` is what the last attempt had to leave.
 * The next looks at those spans again. Each lies between spans in use, so waiting until `used` more
 * bytes are clean pays for that.
 */
TC_INLINE bool tc_clean_is_surplus(size_t clean, size_t used, size_t kept)
{
    return clean > used + TC_MOST_MAPPING + kept;
}

#endif
