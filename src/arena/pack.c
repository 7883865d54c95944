/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing the slab that a block should move to. */
#include "arena/pack.h"

#include "arena/pages.h"
#include "arena/recast.h"
#include "arena/shelf.h"

/* Locks and returns the shelf of a live block, whose slab may be adopted or recast until then. */
static struct tc_shelf *lock_shelf_of(const void *block, struct tc_slab **slab)
{
    for (;;) {
        struct tc_shelf *shelf = tc_shelf_of(tc_slab_of(block));
        tc_shelf_lock(shelf);
        *slab = tc_slab_of(block);
        if (tc_shelf_of(*slab) == shelf)
            return shelf;
        tc_shelf_unlock(shelf);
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
    for (unsigned place = 0; place < TC_SLAB_BLOCKED; place++) {
        cds_list_for_each_entry (slab, &shelf->lists[place], link) {
            if (slab != source && tc_slab_blocks_out(slab) >= least)
                return slab;
            if (++looks == TC_LOOKS)
                return NULL;
        }
    }
    return NULL;
}

/* What a block's slab was like a moment ago. */
struct source {
    const struct tc_slab *slab; /* only to be compared */
    struct tc_shelf *shelf;     /* of the block's class, in that slab's arena */
    size_t least_out;           /* the blocks that a slab must have out, for it to move there */
    bool worth_emptying;
};

/*
 * A block moves only to a slab that is at least as full as its own. Otherwise it could go round for
 * ever among slabs that other blocks keep from emptying.
 */
static struct source look_at_source(const char *block, size_t cls)
{
    struct tc_slab *slab;
    struct tc_shelf *shelf = lock_shelf_of(block, &slab);
    struct source source = {slab, &tc_shelf_arena(shelf)->shelves[cls], 0, false};
    size_t size = slab->span->size;
    /* A survivor's class may have no slab left, and then gets a new one. */
    if (tc_slab_part_at(slab, (size_t)(block - slab->span->start)).state == TC_PART_SURVIVOR) {
        source.worth_emptying = size - tc_slab_bytes_out(slab) >= size / TC_PACKED_SHARE;
    } else if (slab != shelf->current) {
        source.least_out = tc_slab_blocks_out(slab);
        source.worth_emptying = (size_t)slab->free * TC_PACKED_SHARE >= slab->blocks &&
                                shelf->free - slab->free >= source.least_out &&
                                slab_to_fill(shelf, slab, source.least_out);
    }
    tc_shelf_unlock(shelf);
    return source;
}

bool tc_pack_would_help(const void *block, size_t cls)
{
    return look_at_source(block, cls).worth_emptying;
}

/* Past the cache and the depot, which hold the very blocks that have just been moved. */
static void *take_one(struct tc_shelf *shelf, struct tc_slab *slab)
{
    void *block;
    if (slab != shelf->current)
        tc_shelf_make_current(shelf, slab);
    if (!tc_slab_take(slab, &block + 1, 1))
        block = tc_slab_carve(slab, 1);
    if (!slab->free)
        tc_shelf_unfile(shelf, slab);
    tc_shelf_note_taken(shelf, 1);
    return block;
}

void *tc_pack_alloc(const void *block, size_t cls)
{
    struct source source = look_at_source(block, cls);
    struct tc_shelf *shelf = source.shelf;
    if (!source.worth_emptying)
        return NULL;
    tc_shelf_lock(shelf);
    struct tc_slab *next = slab_to_fill(shelf, source.slab, source.least_out);
    /* Not by a recast, which would make survivors of the blocks that have just been moved. */
    if (!next && !source.least_out && tc_shelf_restock_with_new(shelf))
        next = shelf->current;
    void *place = next && tc_slab_revive(next) ? take_one(shelf, next) : NULL;
    tc_shelf_unlock(shelf);
    if (place)
        *tc_mark_word(place) = 0;
    return place;
}
