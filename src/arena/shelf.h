/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filing slabs on a shelf. All of this needs the arena's lock. */
#ifndef TC_ARENA_SHELF_H
#define TC_ARENA_SHELF_H

#include "arena/arena.h"

/* The place for a slab with this many free blocks, and the count at which that changes. */
TC_INLINE enum tc_slab_place tc_slab_place_for(size_t free, size_t blocks, size_t *until)
{
    size_t roomy = (blocks + 7) / 8;
    size_t sparse = blocks - blocks / 4;
    *until = free == 0 ? 1 : free < roomy ? roomy : free < sparse ? sparse : blocks;
    if (free < roomy)
        return free ? TC_SLAB_CROWDED : TC_SLAB_FULL;
    return free < sparse ? TC_SLAB_ROOMY : TC_SLAB_SPARSE;
}

/* Takes a slab from wherever it is filed. It then counts as full. */
void tc_shelf_unfile(struct tc_shelf *shelf, struct tc_slab *slab);
void tc_shelf_file(struct tc_shelf *shelf, struct tc_slab *slab);

/* The first slab of the first list that has one, or NULL. */
struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf);

/* Makes an unfiled slab the one that refills draw on, and files the one before it. */
void tc_shelf_make_current(struct tc_arena *arena, struct tc_shelf *shelf, struct tc_slab *slab);

/*
 * Gives a shelf with no free block a current slab, growing the heap only as a last
 * resort. False if memory has run out. May drop the lock for a while.
 */
bool tc_shelf_restock(struct tc_arena *arena, size_t cls);

#endif
