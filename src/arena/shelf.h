/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filing slabs on a shelf, and its batch store. All of this needs the arena's lock. */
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

/* The most blocks that a store holds, and the most bytes in all of an arena's stores. */
#define TC_STORE_BLOCKS ((size_t)1024)
#define TC_STORE_BYTES TC_MIB

/* Takes all the blocks, or none. */
bool tc_store_put(struct tc_arena *arena, size_t cls, void *const *blocks, size_t count);
/* Fills as tc_arena_refill does. */
size_t tc_store_take(struct tc_arena *arena, size_t cls, void **end, size_t wanted);

#endif
