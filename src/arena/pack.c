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
    unsigned tried = 0;
    for (unsigned list = 0; list < TC_FULL; list++) {
        cds_list_for_each_entry (slab, &shelf->lists[list], link) {
            if (slab != source && tc_slab_blocks_out(slab) >= least)
                return slab;
            if (++tried == TC_CANDIDATES)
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
static struct source describe_source(const char *block, size_t cls)
{
    struct tc_slab *slab;
    struct tc_shelf *shelf = lock_shelf_of(block, &slab);
    struct source source = {slab, &tc_shelf_arena(shelf)->shelves[cls], 0, false};
    size_t size = slab->span->size;
    /* A survivor's class may have no slab left, and then gets a new one. */
    if (tc_slab_part_at(slab, (size_t)(block - slab->span->start)).state == TC_PART_SURVIVOR) {
        source.worth_emptying = !tc_is_crowded(size - tc_slab_bytes_out(slab), size);
    } else if (slab != shelf->current) {
        source.least_out = tc_slab_blocks_out(slab);
        source.worth_emptying = !tc_is_crowded(slab->free, slab->blocks) &&
                                shelf->free - slab->free >= source.least_out &&
                                slab_to_fill(shelf, slab, source.least_out);
    }
    tc_shelf_unlock(shelf);
    return source;
}

bool tc_pack_would_help(const void *block, size_t cls)
{
    return describe_source(block, cls).worth_emptying;
}

/* Past the cache and the depot, which hold the very blocks that have just been moved. */
void *tc_pack_alloc(const void *block, size_t cls)
{
    struct source source = describe_source(block, cls);
    struct tc_shelf *shelf = source.shelf;
    if (!source.worth_emptying)
        return NULL;
    tc_shelf_lock(shelf);
    struct tc_slab *next = slab_to_fill(shelf, source.slab, source.least_out);
    /* Not by a recast, which would make survivors of the blocks that have just been moved. */
    if (!next && !source.least_out && tc_shelf_restock_with_new(shelf))
        next = shelf->current;
    if (!next || !tc_slab_revive(next)) {
        tc_shelf_unlock(shelf);
        return NULL;
    }
    void *place = NULL;
    tc_shelf_make_current(shelf, next);
    if (tc_shelf_refill_and_unlock(shelf, &place + 1, 1))
        *tc_mark_word(place) = 0;
    return place;
}
