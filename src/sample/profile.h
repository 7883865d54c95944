/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The heap profile's samples. A sampled block is a span of its own, however small,
 * of a kind that the fast paths turn down. It stands for interval / size blocks
 * like it, and the sums are kept by call stack.
 */
#ifndef TC_SAMPLE_PROFILE_H
#define TC_SAMPLE_PROFILE_H

#include "heap/heap.h"
#include "sample/sites.h"
#include "sys/options.h"

enum tc_profile_state { TC_PROFILE_UNUSED, TC_PROFILE_ON, TC_PROFILE_STOPPED };

extern TC_HIDDEN enum tc_profile_state tc_profile_state;

TC_INLINE bool tc_profile_is_on(void)
{
    return tc_load(&tc_profile_state) == TC_PROFILE_ON;
}

TC_INLINE size_t tc_profile_interval(void)
{
    return tc_min(tc_max(tc_load(&tc_options.profile_interval), 1), (size_t)1 << 40);
}

/* As tc_heap_alloc. The block goes unsampled if there is no memory for that. */
void *tc_profile_alloc(struct tc_cache *cache, const struct tc_request *request);

/* Samples a live medium or huge block that has been resized in place. */
void tc_profile_adopt(struct tc_span *span);

/* Makes a sampled block an ordinary medium or huge one. False if another thread just has. */
bool tc_profile_forget(struct tc_span *span);

#endif
