/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Taking back the cache of a thread that sleeps, at no cost to its fast paths.
 *
 * First the cache is closed: every bin then looks both empty and full, so its thread's next call
 * goes the slow way and opens it again. A fast call may already be under way, and may stay so for
 * any time. But malloc lowers `top` before it reads `head`, and free raises it last. So once the
 * stores of both threads have been seen, no call touches a block below `top` in a bin whose `head`
 * is still NULL. The second step therefore needs a fence in every thread (sys/fence.h), or
 * failing that a wait of TC_STORES_SEEN_MS.
 *
 * The callers are inside the gate, and hold the registry's lock.
 */
#ifndef TC_CACHE_TAKEBACK_H
#define TC_CACHE_TAKEBACK_H

#include "cache/cache.h"

/* A bound that safety rests on: by then every CPU sees a store. It takes microseconds at most. */
#define TC_STORES_SEEN_MS 20

/* A block that turned out to be free already, to be reported once the lock has been dropped. */
struct tc_freed_twice {
    const void *block;
    size_t size;
};

/* Takes the next step, if any is due: closing it after so long without a tick, or emptying it. */
void tc_takeback_advance(struct tc_cache *cache, uint64_t idle_ms, struct tc_freed_twice *found);

/*
 * In a forked child, frees the blocks in the cache of a thread that did not come along. The child
 * has all of that thread's stores up to some point, so by the same order only the block of a call
 * that was under way is lost. This needs no lock, as no other thread can reach the cache.
 */
void tc_takeback_lost(struct tc_cache *cache, struct tc_freed_twice *found);

/* For the cache's thread, or whoever disposes of it. It frees nothing, and leaves `limit` alone. */
void tc_takeback_undo(struct tc_cache *cache);

#endif
