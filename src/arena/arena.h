/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An arena keeps slabs, on one shelf for each class, and has a space to make
 * them from, which it shares if the arenas outnumber the CPUs by far. It knows
 * nothing of thread caches: blocks come and go as arrays of pointers, and every
 * block in such an array carries its free mark.
 *
 * The lock guards the shelves and their slabs. Other threads read the counters
 * as hints. The callers of these functions hold no lock.
 */
#ifndef TC_ARENA_ARENA_H
#define TC_ARENA_ARENA_H

#include "arena/slab.h"

/*
 * Blocks that other threads have sent home, kept as they came for the next
 * refill. It takes blocks only between a refill and its first overflow, so it
 * keeps no slab in use for a class that nobody allocates.
 */
struct tc_batch_store {
    void **blocks;
    uint32_t count;
    bool open;
};

struct tc_shelf {
    struct tc_slab *current; /* where the last refill stopped */
    size_t slabs;
    size_t out; /* blocks of these slabs that are live, cached or stored */
    struct tc_batch_store store;
    struct cds_list_head lists[TC_SLAB_LISTS];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps readers off a busy line */
struct tc_arena {
    struct tc_lock lock;
    uint8_t index;
    struct tc_space *space;
    size_t stored_bytes;
    size_t purged_pages; /* inside its slabs */
    size_t contended;    /* times that a thread found it locked */
    uint64_t slabs_made;
    size_t threads TC_LINE_ALIGNED; /* other arenas read these two often */
    uint64_t active_ms;             /* when one of its threads last looked at the clock */
    struct tc_stash records[TC_RECORD_KINDS] TC_LINE_ALIGNED;
    struct tc_shelf shelves[TC_CLASSES];
} TC_LINE_ALIGNED;

extern TC_HIDDEN struct tc_arena tc_arenas[TC_MAX_ARENAS];
/* Arenas from this one up have never been used. It only grows. */
extern TC_HIDDEN size_t tc_arenas_in_use;

#define tc_for_each_arena(arena)                \
    for (struct tc_arena * (arena) = tc_arenas; \
         (arena) < tc_arenas + tc_load_acquire(&tc_arenas_in_use); (arena)++)

TC_INLINE void tc_arena_lock(struct tc_arena *arena)
{
    tc_lock_acquire(&arena->lock, TC_RANK_ARENA);
}

TC_INLINE void tc_arena_unlock(struct tc_arena *arena)
{
    tc_lock_release(&arena->lock, TC_RANK_ARENA);
}

/* Records that one of its threads is running, so that others leave its memory alone. */
TC_INLINE void tc_arena_note_active(struct tc_arena *arena, uint64_t now_ms)
{
    tc_store(&arena->active_ms, now_ms);
    tc_store(&arena->space->active_ms, now_ms);
}

/* Sets up the first arena, which also serves threads that have no cache. */
void tc_arenas_init(void);

/* The arena with the fewest threads, now with one more. */
struct tc_arena *tc_arena_join(void);
void tc_arena_leave(struct tc_arena *arena);

/* For a thread that has found its arena locked: the arena that it is to use from now on. */
struct tc_arena *tc_arena_avoid_contention(struct tc_arena *arena);

/* Covers the spaces and the metadata too. */
void tc_arenas_lock_step(enum tc_lock_step step);

/*
 * Puts up to `wanted` blocks at end[-1], end[-2]..., the first to use first.
 * Returns how many, which is zero only if memory has run out.
 */
size_t tc_arena_refill(struct tc_arena *arena, size_t cls, void **end, size_t wanted);

/*
 * Returns blocks of one class to the arenas that they belong to, and leaves the
 * array in disorder. A batch for another thread may go to a store; with a null
 * `home`, none does. Returns the bytes of the slabs that became empty.
 */
size_t tc_arena_flush(const struct tc_arena *home, size_t cls, void **blocks, size_t count);

/* Takes on a slab that was made outside any arena, and of which no block has come back yet. */
void tc_arena_adopt_slab(struct tc_arena *arena, struct tc_slab *slab);

/* Aborts for a flush that has met a free block. fault/ defines it, with the other reports. */
TC_COLD void tc_found_double_free(const void *block, size_t size);

/* The slab that holds a block, or NULL. */
TC_INLINE struct tc_slab *tc_slab_of(const void *block)
{
    struct tc_slab *slab = tc_slab_map_find(block);
    if (tc_likely(slab))
        return slab;
    const struct tc_span *span = tc_span_containing(block);
    return span && tc_span_state(span) == TC_SPAN_SLAB ? tc_load(&span->slab) : NULL;
}

/* Empties every store into the slabs. */
void tc_arenas_drain_stores(void);

/*
 * Purges the free pages inside slabs: those that were sparse at the last sweep
 * too, or if `thorough` all that have any. Returns the bytes given back.
 */
size_t tc_arenas_purge_slabs(bool thorough);

#endif
