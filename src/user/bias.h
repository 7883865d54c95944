/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Using a shard without its lock. A thread that has taken the lock many times in a row becomes the
 * shard's owner. For each block it then only says in its cache that it is at work in the shard, and
 * looks whether it is still the owner. Neither step is an atomic operation.
 *
 * Any other thread that takes the lock ends that first. It clears `owner`, waits until the owner's
 * earlier stores must have been seen, and then until no cache says that it is at work there. If
 * that thread uses the shard too, it then takes a longer run to own it, so such waits stay rare.
 */
#ifndef TC_USER_BIAS_H
#define TC_USER_BIAS_H

#include "cache/cache.h"

/* A bound that safety rests on: by then every CPU sees a store. It takes microseconds at most. */
#define TC_OWNER_SEEN_US 1000

/* The shard's lock guards it, but any thread may read `owner`. */
struct tc_bias {
    const struct tc_cache *owner; /* only ever compared, since its thread may have ended */
    const struct tc_cache *last_user;
    uint64_t run; /* the times in a row that this has taken the lock */
    uint8_t ends; /* the times that an owner has lost the shard to another of its users */
};

TC_INLINE void tc_bias_leave(struct tc_cache *cache)
{
    tc_compiler_barrier();
    tc_store_trailing(&cache->at_work_in, NULL);
}

/* True if this thread may now act as if it held the lock, until it leaves. */
TC_INLINE bool tc_bias_enter(const struct tc_bias *bias, struct tc_cache *cache)
{
    tc_store_awaited(&cache->at_work_in, bias);
    tc_compiler_barrier();
    bool owns = tc_load_awaited(&bias->owner) == cache;
    tc_compiler_barrier();
    if (tc_unlikely(!owns))
        tc_bias_leave(cache);
    return owns;
}

/* The rest need the lock. */

/* The steps that end another thread's ownership. The first returns whether the others are due. */
bool tc_bias_withdraw(struct tc_bias *bias);
void tc_bias_await_stores(void);
void tc_bias_await_owner(const struct tc_bias *bias);

TC_COLD void tc_bias_end(struct tc_bias *bias);

/* Call it as soon as the lock has been taken. */
TC_INLINE void tc_bias_note_lock(struct tc_bias *bias)
{
    const struct tc_cache *cache = tc_thread_cache();
    if (tc_unlikely(bias->owner && bias->owner != cache))
        tc_bias_end(bias);
    bias->run = bias->last_user == cache ? bias->run + 1 : 0;
    bias->last_user = cache;
    if (tc_unlikely(bias->run == (uint64_t)TC_FIRST_OWNING_RUN << TC_OWNING_RUN_SHIFT * bias->ends))
        tc_store(&bias->owner, cache);
}

#endif
