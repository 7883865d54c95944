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
 * Only its thread changes a cache, or whoever finds that thread dead. Others
 * read a few fields for statistics, so those are written atomically.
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
    void **base[TC_CLASSES];
};

struct tc_bin_state {
    uint32_t last_call; /* when it last ran empty or full, by tc_cache_calls */
    uint16_t room;      /* the length of the array at `base` */
    uint16_t streak;    /* such events in quick succession */
    bool busy;          /* ran empty or full in this period */
    bool draining;      /* its blocks are keeping slabs in use, so it may not grow */
};

/* Cached spans, linked through their records, by step on the scale of page counts. */
struct tc_medium {
    uint64_t occupied;
    size_t bytes;
    size_t capacity;
    bool busy;       /* missed in this period */
    bool overflowed; /* since the last miss */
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

struct tc_cache {
    struct tc_bins bins;
    struct tc_arena *arena;
    bool inside; /* the gate */
    struct tc_medium medium;
    struct tc_bin_state states[TC_CLASSES];

    size_t held;
    size_t granted;  /* its share of the process's budget */
    size_t refusals; /* times that it wanted more, lately */
    size_t next_victim;

    long tick_calls; /* what `countdown` last started from */
    size_t calls;    /* counted by the time that it next runs out */
    uint64_t tick_ms;
    uint64_t period_start_ms;
    struct tc_sampling sampling;

    /* Guarded by the registry's lock. */
    struct cds_list_head link;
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

/* tc_opaque stops gcc from spending an instruction on an address that these accesses share. */
TC_INLINE void tc_bin_set_top(struct tc_bins *bins, size_t cls, void **top)
{
    bins->head[cls] = top[-1];
    tc_opaque(cls);
    tc_store_plain(&bins->top[cls], top);
}

/* `top` is the bin's, and is below its end. */
TC_INLINE void tc_bin_push(struct tc_bins *bins, size_t cls, void **top, void *block)
{
    *top = block;
    tc_opaque(cls);
    bins->head[cls] = block;
    tc_opaque(cls);
    tc_store_plain(&bins->top[cls], top + 1);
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

/* Halves, that many times, every part that was not busy in the period now ending. */
void tc_cache_decay(struct tc_cache *cache, unsigned halvings);

/* Gives back every block and all capacity. */
void tc_cache_flush(struct tc_cache *cache);

/* Reserves more capacity, if the budget allows, for a class or (TC_CLASSES) the medium part. */
bool tc_cache_grow(struct tc_cache *cache, size_t part, size_t bytes);

/* Roughly how many allocations the thread has made. */
TC_INLINE size_t tc_cache_calls(const struct tc_cache *cache)
{
    return cache->calls - (size_t)cache->bins.countdown;
}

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
    cache->calls = tc_cache_calls(cache) + (size_t)calls;
    cache->bins.countdown = calls;
}

/* The slots that a cache's bins can come to need. */
size_t tc_cache_slots(void);

#endif
