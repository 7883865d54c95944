/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Choosing allocations for the heap profile and the guards. The fast paths know nothing of it.
 * They hand a call to the slow path when their countdown runs out or its size reaches their
 * limit, and the sampler sets both.
 *
 * A thread's allocations are cut into runs of equal length, called strides. One at a random
 * place in each is the candidate, so every call has the same chance, and the countdown is set to
 * run out there. The profile wants each block with a chance of size / interval, so it accepts
 * only some candidates. Large requests need a better chance than one in a stride, so the limit
 * sends all of them the slow way.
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

TC_COLD struct tc_sampler_plan tc_sampler_plan(void);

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
