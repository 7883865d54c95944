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

static bool is_worth_emptying(const struct tc_shelf *shelf, const struct tc_slab *slab,
                              const char *block)
{
    size_t size = slab->span->size;
    if (tc_slab_look(slab, (size_t)(block - slab->span->start)).state == TC_SPOT_SURVIVOR)
        return size - tc_slab_bytes_out(slab) >= size / TC_PACKED_SHARE;
    return (size_t)slab->free * TC_PACKED_SHARE >= slab->blocks &&
           shelf->free - slab->free >= tc_slab_blocks_out(slab);
}

static struct tc_slab *destination(struct tc_arena *arena, const struct tc_slab *slab,
                                   const void *block, size_t cls)
{
    const struct tc_shelf *shelf = &arena->shelves[cls];
    struct tc_slab *next = shelf->current ? shelf->current : tc_shelf_first(shelf);
    return next != slab && is_worth_emptying(shelf, slab, block) ? next : NULL;
}

bool tc_pack_would_help(const void *block, size_t cls)
{
    struct tc_slab *slab;
    struct tc_arena *arena = lock_arena_of(block, &slab);
    bool helps = destination(arena, slab, block, cls);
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
    struct tc_slab *next = destination(arena, slab, block, cls);
    void *place = next && tc_slab_revive(next) ? take_one(arena, next) : NULL;
    tc_arena_unlock(arena);
    if (place)
        *tc_mark_word(place) = 0;
    return place;
}
