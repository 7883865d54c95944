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

/* Of the first few slabs that a refill would try, one with at least so many blocks out; or NULL. */
static struct tc_slab *slab_to_fill(const struct tc_shelf *shelf, const struct tc_slab *source,
                                    size_t least)
{
    struct tc_slab *slab = shelf->current;
    if (slab && slab != source && tc_slab_blocks_out(slab) >= least)
        return slab;
    unsigned looks = 0;
    for (unsigned place = 0; place < TC_SLAB_ASIDE; place++) {
        cds_list_for_each_entry (slab, &shelf->lists[place], link) {
            if (slab != source && tc_slab_blocks_out(slab) >= least)
                return slab;
            if (++looks == TC_LOOKS)
                return NULL;
        }
    }
    return NULL;
}

static bool is_survivor(const struct tc_slab *slab, const char *block)
{
    return tc_slab_look(slab, (size_t)(block - slab->span->start)).state == TC_SPOT_SURVIVOR;
}

/*
 * A block moves only to a slab that is at least as full as its own. Otherwise it could go round for
 * ever among slabs that other blocks keep from emptying.
 */
static struct tc_slab *destination(const struct tc_shelf *shelf, const struct tc_slab *slab,
                                   const char *block)
{
    return slab_to_fill(shelf, slab, is_survivor(slab, block) ? 0 : tc_slab_blocks_out(slab));
}

static bool would_help(const struct tc_shelf *shelf, const struct tc_slab *slab, const char *block)
{
    size_t size = slab->span->size;
    if (slab == shelf->current)
        return false;
    /* A survivor's class may have no slab left, and then gets a new one. */
    if (is_survivor(slab, block))
        return size - tc_slab_bytes_out(slab) >= size / TC_PACKED_SHARE;
    return (size_t)slab->free * TC_PACKED_SHARE >= slab->blocks &&
           shelf->free - slab->free >= tc_slab_blocks_out(slab) && destination(shelf, slab, block);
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
    if (would_help(shelf, slab, block)) {
        next = destination(shelf, slab, block);
        if (!next && tc_shelf_restock_with_new(arena, cls))
            next = shelf->current;
    }
    void *place = next && tc_slab_revive(next) ? take_one(arena, next) : NULL;
    tc_arena_unlock(arena);
    if (place)
        *tc_mark_word(place) = 0;
    return place;
}
