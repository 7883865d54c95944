/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Choosing allocations for the heap profile and the guards, with no help from the
 * fast paths but their countdown and their limit.
 *
 * A thread's allocations are cut into strides, and one at a random place in each
 * is a candidate, so every call has the same chance. The countdown runs out at a
 * candidate. The profile wants a block with a chance of size / interval: it thins
 * the candidates to that, and requests too large for thinning come by one and all.
 *
 * The state is in the thread's cache, so there is no lock.
 */
#ifndef TC_SAMPLE_SAMPLER_H
#define TC_SAMPLE_SAMPLER_H

#include "cache/cache.h"

enum tc_pick { TC_PICK_NONE, TC_PICK_PROFILE, TC_PICK_GUARD };

/* What the samplers that are on need. A stride of zero means that none is. */
struct tc_sampler_plan {
    size_t stride;
    size_t fast_limit;
};

/* The stride in force. Each thread takes it up at its next slow allocation. */
extern TC_HIDDEN size_t tc_sampler_stride;

struct tc_sampler_plan tc_sampler_plan(void);

TC_INLINE bool tc_sampler_is_wanted(const struct tc_cache *cache)
{
    return tc_unlikely(tc_load(&tc_sampler_stride) | (cache ? cache->sampling.stride : 0));
}

/* Call it once for each allocation that the fast paths have not made. */
enum tc_pick tc_sampler_pick(struct tc_cache *cache, size_t size);

/* Whether the profile wants a block that has got this size without an allocation. */
bool tc_sampler_wants_resized(struct tc_cache *cache, size_t size);

/* Has the thread start afresh, with new random numbers, at its very next allocation. */
void tc_sampler_restart(struct tc_cache *cache);

#endif
