/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An arena keeps slabs, on one shelf for each class, and has a space to make
 * them from, which it shares if the arenas outnumber the CPUs by far. It knows
 * nothing of thread caches: blocks come and go as arrays of pointers, and every
 * block in such an array carries its free mark.
 *
 * Each shelf has a lock, which guards its slabs. Other threads read the
 * counters as hints. The callers of these functions hold no lock.
 */
#ifndef TC_ARENA_ARENA_H
#define TC_ARENA_ARENA_H

#include "arena/depot.h"
#include "arena/slab.h"
#include "sys/slice.h"

struct tc_shelf {
    struct tc_lock lock;
    uint16_t number;         /* its arena's index * TC_CLASSES + its class */
    struct tc_slab *current; /* where the last refill stopped */
    size_t slabs;
    size_t free;           /* blocks in them */
    size_t free_bytes;     /* of its slabs, that are in no block that is out */
    size_t reported_bytes; /* the part of the arena's free_bytes that stands for those */
    size_t free_at_growth; /* as it was when the heap last grew; less now shows a class in demand */
    uint64_t slabs_made;
    struct cds_list_head lists[TC_SLAB_LISTS];
} TC_LINE_ALIGNED;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps readers off a busy line */
struct tc_arena {
    struct tc_shelf shelves[TC_CLASSES];
    struct tc_depot depots[TC_ALL_CLASSES];
    uint8_t index;
    struct tc_space *space;
    size_t threads;
    uint64_t active_ms;                /* when one of its threads last looked at the clock */
    uint64_t roomy_shelves;            /* a bit for each that may have a slab with room to spare */
    size_t free_bytes TC_LINE_ALIGNED; /* in its slabs, to within half a slab for each shelf */
    size_t review_at;                  /* past so many, it asks for a review */
    size_t contended;                  /* times that a thread found a shelf or the space locked */
    struct tc_lock lock TC_LINE_ALIGNED; /* for the records */
    struct tc_stash records[TC_RECORD_KINDS];
} TC_LINE_ALIGNED;

extern TC_HIDDEN struct tc_arena tc_arenas[TC_MAX_ARENAS];
/* Arenas from this one up have never been used. It only grows. */
extern TC_HIDDEN size_t tc_arenas_in_use;

/* Debug blocks need one class to a slab. From then on none is recast, nor a recast one used. */
extern TC_HIDDEN bool tc_recasting_is_off;
TC_COLD void tc_arenas_stop_recasting(void);

#define tc_for_each_arena(arena)                \
    for (struct tc_arena * (arena) = tc_arenas; \
         (arena) < tc_arenas + tc_load_acquire(&tc_arenas_in_use); (arena)++)

/* The slab may just have gone to a new arena, whose setting up the caller must see too. */
TC_INLINE struct tc_shelf *tc_shelf_of(const struct tc_slab *slab)
{
    size_t number = tc_load_acquire(&slab->shelf);
    return &tc_arenas[number / TC_CLASSES].shelves[number % TC_CLASSES];
}

TC_INLINE struct tc_arena *tc_shelf_arena(const struct tc_shelf *shelf)
{
    return &tc_arenas[shelf->number / TC_CLASSES];
}

TC_INLINE size_t tc_shelf_class(const struct tc_shelf *shelf)
{
    return shelf->number % TC_CLASSES;
}

TC_INLINE struct tc_depot *tc_depot_of(struct tc_arena *arena, size_t cls)
{
    return &(cls < TC_CLASSES ? arena : &tc_arenas[tc_space_index(arena->space)])->depots[cls];
}

#define tc_for_each_shelf(shelf, arena)                                                         \
    for (struct tc_shelf * (shelf) = (arena)->shelves; (shelf) < (arena)->shelves + TC_CLASSES; \
         (shelf)++)

TC_INLINE void tc_shelf_lock(struct tc_shelf *shelf)
{
    tc_lock_acquire(&shelf->lock, TC_RANK_SHELF);
}

TC_INLINE void tc_shelf_unlock(struct tc_shelf *shelf)
{
    tc_lock_release(&shelf->lock, TC_RANK_SHELF);
}

/* A spare record of this kind, or NULL. These two may be called with a shelf locked. */
void *tc_arena_take_record(struct tc_arena *arena, unsigned kind);
void tc_arena_put_record(struct tc_arena *arena, unsigned kind, void *record);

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

/* For a thread that has met a lock in its arena: the arena that it is to use from now on. */
struct tc_arena *tc_arena_avoid_contention(struct tc_arena *arena);

/* About the bytes of all slabs that are not out. */
size_t tc_arenas_free_bytes(void);

/* The bytes of all blocks that are live or cached. */
size_t tc_bytes_out(void);

/* Covers the spaces and the metadata too. */
void tc_arenas_lock_step(enum tc_lock_step step);

/*
 * Puts up to `wanted` blocks at end[-1], end[-2]..., the first to use first.
 * Returns how many. For a small class that is zero only if memory has run out; the spans of a
 * medium one come from the depot alone.
 */
size_t tc_arena_refill(struct tc_arena *arena, size_t cls, void **end, size_t wanted);

/* Blocks to flush at a time from the stack: fewer locks, against a deeper stack. */
#define TC_FLUSH_BATCH 128

/*
 * Returns blocks of one class to the arenas or spaces that they belong to, and leaves the
 * array in disorder. A batch for another thread may go to a depot; with a null
 * `home`, none does. Returns whether any block did.
 */
bool tc_arena_flush(const struct tc_arena *home, size_t cls, void **blocks, size_t count);

/*
 * The same with no `home`, for a caller that holds an earlier lock and so must not abort. Returns
 * NULL, or a block that was free already, for the caller to report.
 */
const void *tc_arena_flush_or_tell(size_t cls, void **blocks, size_t count);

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
    return span && tc_span_state(span) == TC_SPAN_SLAB ? tc_load_acquire(&span->slab) : NULL;
}

/* Empties every depot into the slabs and spaces; or, at the end of a period, of what it has not
 * needed. */
void tc_arenas_drain_depots(bool only_unused);

/* Has a review come before the slabs together have gained about so many free bytes. */
void tc_arenas_watch_for(size_t headroom);

#endif
