/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The thread cache: a bin of free blocks for each small class, and a few medium
 * blocks.
 *
 * A bin is an array of pointers, so nothing that a program writes through a
 * stale pointer can redirect malloc.
 *
 *   base <= top <= end      top - base blocks are cached; end - base is the capacity
 *   head = top[-1]          which is NULL in an empty bin, as base[-1] is
 *   held = the capacities of the bins and of the medium part, in bytes
 *
 * Each bin is a pool (base/pool.h) counted in blocks, and the medium part one counted in bytes.
 *
 * Only its thread changes a cache, or whoever finds that thread dead or asleep (cache/takeback.h).
 * Others read a few fields for statistics, so those are written atomically.
 */
#ifndef TC_CACHE_CACHE_H
#define TC_CACHE_CACHE_H

#include "arena/arena.h"
#include "cache/policy.h"

#include <pthread.h>

/*
 * What the fast paths use. `head` repeats the newest block so that malloc has it
 * after one load, not two that depend on each other: the program's next stores
 * go to that address, and later loads often wait for them.
 */
struct tc_bins {
    void *head[TC_CLASSES];
    void **top[TC_CLASSES];
    void **end[TC_CLASSES];
    long countdown; /* allocations until one goes the slow way, to see to upkeep */
    size_t limit;   /* requests below this try the cache; zero sends all the slow way */
    void **base[TC_CLASSES];
};

struct tc_bin_state {
    struct tc_pool pool; /* `keep` is the capacity */
    uint16_t room;       /* the length of the array at `base` */
    uint16_t taken;      /* slots from `base` whose blocks another thread has taken back */
    bool used;           /* it has run empty or full */
};

/* Cached spans, linked through their records, by step on the scale of page counts. */
struct tc_medium {
    uint64_t occupied;
    size_t bytes;
    struct tc_pool pool;
    size_t last_large; /* the size of the last request beyond the classes */
    size_t repeated;   /* the same if the one before had that size too; otherwise zero */
    bool in_use;       /* by its thread, from outside the gate */
    struct tc_span *lists[TC_MEDIUM_STEPS];
};

/*
 * A sampler's claim on the countdown: while `stride` is not zero, the countdown
 * and `reserve` add up to the allocations that may pass before it must see one.
 */
struct tc_sampling {
    size_t stride;
    long reserve;
    size_t rest; /* of the stride, after that allocation */
    uint64_t random;
};

enum tc_cache_state { TC_CACHE_OPEN, TC_CACHE_CLOSED, TC_CACHE_TAKEN };

struct tc_cache {
    struct tc_bins bins;
    struct tc_arena *arena;
    bool inside;   /* the gate */
    uint8_t state; /* changes under the registry's lock */
    struct tc_medium medium;
    struct tc_bin_state states[TC_CLASSES];

    size_t held;
    size_t share; /* of the budget, as of its last tick */
    bool refused; /* it wanted more in this period */

    long tick_calls; /* what `countdown` last started from */
    uint64_t tick_ms;
    uint64_t period_start_ms;
    struct tc_sampling sampling;

    /* Guarded by the registry's lock. */
    struct cds_list_head link;
    uint64_t closed_us;
    pthread_mutex_t alive; /* robust, and held by the thread for as long as it has the cache */

    size_t slots_used;
    void *slots[]; /* the bins' arrays, handed out as they grow so that small caches stay compact */
};

/* Every bin of these is both empty and full. */
extern TC_HIDDEN const struct tc_bins tc_no_bins;
/* This thread's, or tc_no_bins before its first call and after its exit. */
extern TC_HIDDEN TC_THREAD_LOCAL struct tc_bins *tc_thread_bins;

/* This thread's cache, or NULL. */
TC_INLINE struct tc_cache *tc_thread_cache(void)
{
    return tc_thread_bins == &tc_no_bins ? NULL : (struct tc_cache *)tc_thread_bins;
}

/* For a thread inside the gate. The fast paths have their own order of stores. */
TC_INLINE void tc_bin_set_top(struct tc_bins *bins, size_t cls, void **top)
{
    bins->head[cls] = top[-1];
    tc_store_plain(&bins->top[cls], top);
}

/*
 * `top` is the bin's, and is below its end. It moves last, so that all below it can be taken back.
 */
TC_INLINE void tc_bin_push(struct tc_bins *bins, size_t cls, void **top, void *block)
{
    *top = block;
    /* tc_opaque stops gcc from spending an instruction on an address that these accesses share. */
    tc_opaque(cls);
    tc_store_plain(&bins->head[cls], block);
    tc_opaque(cls);
    tc_compiler_barrier();
    tc_store_trailing(&bins->top[cls], top + 1);
}

/* The blocks in any thread's bin. One that is just changing can read as empty. */
TC_INLINE size_t tc_bin_peek(const struct tc_cache *cache, size_t cls)
{
    uintptr_t top = (uintptr_t)tc_load_ordered(&cache->bins.top[cls]);
    size_t count = (top - (uintptr_t)tc_load(&cache->bins.base[cls])) / sizeof(void *);
    return count <= TC_BIN_MOST_BLOCKS ? tc_excess(count, tc_load(&cache->states[cls].taken)) : 0;
}

/* The arena to allocate from, which changes if this one is found locked. */
TC_INLINE struct tc_arena *tc_cache_arena(struct tc_cache *cache)
{
    if (!cache)
        return tc_arenas;
    struct tc_arena *arena = cache->arena;
    if (tc_unlikely(tc_lock_is_held(&arena->lock) || tc_lock_is_held(&arena->space->lock)))
        cache->arena = arena = tc_arena_avoid_contention(arena);
    return arena;
}

/* A block with its mark still on, refilling the bin if need be. NULL if memory has run out. */
void *tc_cache_pop(struct tc_cache *cache, size_t cls);

/* Takes a marked block, making room if need be. */
void tc_cache_push(struct tc_cache *cache, size_t cls, void *block);

/* Gives back what each part has not needed; and half of all capacity, if there was too little. */
void tc_cache_end_period(struct tc_cache *cache);

/* Halves every part's capacity. Those that need more grow again. */
void tc_cache_halve(struct tc_cache *cache);

/* Gives back every block and all capacity. */
void tc_cache_flush(struct tc_cache *cache);

/* Opens the cache again if another thread has closed it. */
TC_COLD void tc_cache_reopen(struct tc_cache *cache);

/* The allocations that the fast paths may yet make. */
TC_INLINE size_t tc_cache_calls_left(const struct tc_cache *cache)
{
    return cache->bins.countdown > 0 ? (size_t)cache->bins.countdown : 0;
}

/* Brings upkeep nearer, but not the next sample. Returns the countdown. */
TC_INLINE long tc_cache_spend(struct tc_cache *cache, long calls)
{
    if (tc_unlikely(cache->sampling.stride))
        cache->sampling.reserve += (long)tc_min(tc_cache_calls_left(cache), (size_t)calls);
    return cache->bins.countdown -= calls;
}

TC_INLINE void tc_cache_set_countdown(struct tc_cache *cache, long calls)
{
    cache->tick_calls = calls;
    if (tc_unlikely(cache->sampling.stride)) {
        long unseen = (long)tc_cache_calls_left(cache) + cache->sampling.reserve;
        calls = calls < unseen ? calls : unseen;
        cache->sampling.reserve = unseen - calls;
    }
    cache->bins.countdown = calls;
}

/* The slots that a cache's bins can come to need. */
size_t tc_cache_slots(void);

#endif
