/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing the slab that a block should move to. */
#include "arena/pack.h"

#include "arena/pages.h"
#include "arena/recast.h"
#include "arena/shelf.h"

/* Locks and returns the arena of a live block, whose slab may be adopted or recast until then. */
static struct tc_arena *lock_arena_of(const void *block, struct tc_slab **slab)
{
    for (;;) {
        struct tc_arena *arena = &tc_arenas[tc_load(&tc_slab_of(block)->arena)];
        tc_arena_lock(arena);
        *slab = tc_slab_of(block);
        if (tc_load(&(*slab)->arena) == arena->index)
            return arena;
        tc_arena_unlock(arena);
    }
}

static struct tc_slab *being_filled(const struct tc_shelf *shelf)
{
    return shelf->current ? shelf->current : tc_shelf_first(shelf);
}

static bool would_help(const struct tc_shelf *shelf, const struct tc_slab *slab, const char *block)
{
    size_t size = slab->span->size;
    if (slab == being_filled(shelf))
        return false;
    /* A survivor's class may have no slab left, and then gets a new one. */
    if (tc_slab_look(slab, (size_t)(block - slab->span->start)).state == TC_SPOT_SURVIVOR)
        return size - tc_slab_bytes_out(slab) >= size / TC_PACKED_SHARE;
    return (size_t)slab->free * TC_PACKED_SHARE >= slab->blocks &&
           shelf->free - slab->free >= tc_slab_blocks_out(slab) && being_filled(shelf);
}

bool tc_pack_would_help(const void *block, size_t cls)
{
    struct tc_slab *slab;
    struct tc_arena *arena = lock_arena_of(block, &slab);
    bool helps = would_help(&arena->shelves[cls], slab, block);
    tc_arena_unlock(arena);
    return helps;
}

/* Past the cache and the batch store, which hold the very blocks that have just been moved. */
static void *take_one(struct tc_arena *arena, struct tc_slab *slab)
{
    size_t cls = tc_slab_class(slab);
    void *block;
    if (slab != arena->shelves[cls].current)
        tc_shelf_make_current(arena, slab);
    if (!tc_slab_take(slab, &block + 1, 1))
        block = tc_slab_carve(slab, 1);
    if (!slab->free)
        tc_shelf_unfile(arena, slab);
    tc_shelf_lower_free(&arena->shelves[cls], 1);
    tc_raise(&arena->bytes_out, tc_classes[cls].size);
    return block;
}

void *tc_pack_alloc(const void *block, size_t cls)
{
    struct tc_slab *slab;
    struct tc_arena *arena = lock_arena_of(block, &slab);
    const struct tc_shelf *shelf = &arena->shelves[cls];
    struct tc_slab *next = NULL;
    /* Not by a recast, which would make survivors of the blocks that have just been moved. */
    if (would_help(shelf, slab, block) &&
        (being_filled(shelf) || tc_shelf_restock_with_new(arena, cls)))
        next = being_filled(shelf);
    void *place = next && tc_slab_revive(next) ? take_one(arena, next) : NULL;
    tc_arena_unlock(arena);
    if (place)
        *tc_mark_word(place) = 0;
    return place;
}
