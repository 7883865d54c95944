/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The thread cache: a bin for each class. Small classes' bins hold free blocks, and the others hold
 * the records of free spans (cache/spans.h).
 *
 * A bin is an array of pointers, so nothing that a program writes through a
 * stale pointer can redirect malloc.
 *
 *   base <= top <= end      top - base are cached; end - base is the capacity
 *   head = top[-1]          which is NULL in an empty bin, as base[-1] is
 *   held = the capacities of all bins, in bytes
 *
 * Each bin is a pool (base/pool.h), counted in blocks.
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
 * `head` repeats the newest block so that malloc has it after one load, not two that depend on each
 * other: the program's next stores go to that address, and later loads often wait for them.
 */
struct tc_bin {
    void *head;
    void **top, **end, **base;
};

/* What the fast paths use. */
struct tc_bins {
    struct tc_bin of[TC_BINS];
    long countdown;  /* allocations until one goes the slow way, to see to upkeep */
    size_t limit;    /* requests below this try the cache; zero sends all the slow way */
    size_t repeated; /* the size of the span that TC_REPEATED_BIN is for, or zero */
};

_Static_assert(sizeof(struct tc_bin) == TC_WORDS_IN_BIN * sizeof(void *), "see tc_code_of_class");

TC_INLINE struct tc_bin *tc_bin_at(struct tc_bins *bins, size_t code)
{
    return (struct tc_bin *)((void **)bins->of + code);
}

struct tc_bin_state {
    struct tc_pool pool; /* `keep` is the capacity */
    uint16_t room;       /* the length of the array at `base` */
    uint16_t taken;      /* slots from `base` whose blocks another thread has taken back */
    bool used;           /* it has run empty or full */
    bool asked_for;      /* it has run empty in this period */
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
    const void *at_work_in; /* what its thread is changing without the lock; see user/bias.h */
    bool inside;            /* the gate */
    uint8_t state;          /* changes under the registry's lock */
    size_t last_large;      /* the size of the last request above TC_CACHED_MAX */
    struct tc_bin_state states[TC_BINS];

    size_t held;
    size_t held_for_spans; /* a part of that */
    size_t share;          /* of the budget, as of its last tick */
    bool refused;          /* it wanted more in this period */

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
TC_INLINE void tc_bin_set_top(struct tc_bin *bin, void **top)
{
    bin->head = top[-1];
    tc_store_plain(&bin->top, top);
}

/*
 * Takes the newest item, unless the bin is empty or the countdown has run out. `top` moves first,
 * so that all below it can be taken back (cache/takeback.h). Only the later read of `head` decides;
 * the earlier one gets the item to the program without waiting behind that store.
 */
TC_INLINE bool tc_bin_pop(struct tc_bins *bins, struct tc_bin *bin, void **item)
{
    *item = tc_load_plain(&bin->head);
    tc_in_result_register(*item);
    void **top = (void **)((uintptr_t)bin->top - sizeof *top);
    tc_store_awaited(&bin->top, top);
    tc_compiler_barrier();
    if (tc_unlikely(!tc_load_awaited(&bin->head) || --bins->countdown < 0)) {
        tc_store_plain(&bin->top, (void **)((uintptr_t)bin->top + sizeof *top));
        return false;
    }
    tc_store_plain(&bin->head, top[-1]);
    return true;
}

/* `top` is the bin's, and is below its end. It moves last, for the same reason. */
TC_INLINE void tc_bin_push(struct tc_bin *bin, void **top, void *item)
{
    *top = item;
    tc_store_plain(&bin->head, item);
    tc_compiler_barrier();
    tc_store_trailing(&bin->top, top + 1);
}

/* For the cache's own thread. */
TC_INLINE size_t tc_bin_count(const struct tc_bin *bin)
{
    tc_assert(bin->base <= bin->top && bin->top <= bin->end);
    tc_assert(bin->head == (bin->top ? bin->top[-1] : NULL));
    return (size_t)(bin->top - bin->base);
}

/* The size of the blocks in any thread's bin. */
TC_INLINE size_t tc_bin_size(const struct tc_cache *cache, size_t cls)
{
    return cls == TC_REPEATED_BIN ? tc_load(&cache->bins.repeated) : tc_class_size(cls);
}

/* The blocks in any thread's bin. One that is just changing can read as empty. */
TC_INLINE size_t tc_bin_peek(const struct tc_cache *cache, size_t cls)
{
    uintptr_t top = (uintptr_t)tc_load_ordered(&cache->bins.of[cls].top);
    size_t count = (top - (uintptr_t)tc_load(&cache->bins.of[cls].base)) / sizeof(void *);
    return count <= TC_BIN_MOST_BLOCKS ? tc_excess(count, tc_load(&cache->states[cls].taken)) : 0;
}

/* The bytes in any thread's bins, from this one up. */
TC_INLINE size_t tc_cache_bytes(const struct tc_cache *cache, size_t first)
{
    size_t bytes = 0;
    for (size_t cls = first; cls < TC_BINS; cls++)
        bytes += tc_bin_peek(cache, cls) * tc_bin_size(cache, cls);
    return bytes;
}

/* The arena to take a span from, which changes if its space is found locked. */
TC_INLINE struct tc_arena *tc_cache_arena(struct tc_cache *cache)
{
    if (cache && tc_unlikely(tc_lock_is_held(&cache->arena->space->lock)))
        cache->arena = tc_arena_avoid_contention(cache->arena);
    return cache ? cache->arena : tc_arenas;
}

/* The same for blocks of a class, and its shelf. */
TC_INLINE struct tc_arena *tc_cache_arena_for(struct tc_cache *cache, size_t cls)
{
    if (cls < TC_CLASSES && tc_unlikely(tc_lock_is_held(&cache->arena->shelves[cls].lock)))
        cache->arena = tc_arena_avoid_contention(cache->arena);
    return cache->arena;
}

/* A marked block, or a span's record, refilling the bin if need be; or NULL. */
void *tc_cache_pop(struct tc_cache *cache, size_t cls);

/* Takes a marked block, making room if need be. */
void tc_cache_push(struct tc_cache *cache, size_t cls, void *block);

/* A CACHED span with room for `size` bytes, or NULL if neither a bin nor a depot has one. */
struct tc_span *tc_cache_pop_span(struct tc_cache *cache, size_t size);

/* Takes a span that the caller has claimed. With no room for it, it goes to its space. */
void tc_cache_push_span(struct tc_cache *cache, struct tc_span *span);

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
