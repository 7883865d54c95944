/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handing blocks out in batches. */
#include "arena/pages.h"
#include "arena/shelf.h"

/* The slab to draw on, or NULL. Only a refill that has no block yet adds to the resident memory. */
static struct tc_slab *next_slab(struct tc_shelf *shelf, bool may_grow)
{
    for (;;) {
        struct tc_slab *slab = shelf->current ? shelf->current : tc_shelf_first(shelf);
        if (!slab) {
            if (!may_grow || !tc_shelf_restock(shelf))
                return NULL;
        } else if (tc_unlikely(slab->survivors) && tc_load(&tc_recasting_is_off)) {
            tc_shelf_file(shelf, slab, false); /* as full */
        } else if (slab == shelf->current) {
            return slab;
        } else if ((may_grow || !slab->span->purged_pages) && tc_slab_revive(slab)) {
            tc_shelf_make_current(shelf, slab);
        } else {
            return NULL;
        }
    }
}

size_t tc_shelf_refill_and_unlock(struct tc_shelf *shelf, void **end, size_t wanted)
{
    size_t size = tc_classes[tc_shelf_class(shelf)].size;
    size_t reused = 0, carved = 0;
    char *block = NULL;
    uint64_t key = 0;
    for (struct tc_slab *slab; reused < wanted && !carved && (slab = next_slab(shelf, !reused));) {
        reused += tc_slab_take(slab, end - reused, wanted - reused);
        if ((carved = tc_min(wanted - reused, slab->free)))
            block = tc_slab_carve(slab, carved);
        key = slab->key;
        if (!slab->free)
            tc_shelf_file(shelf, slab, false);
    }
    size_t count = reused + carved;
    tc_shelf_count(shelf, -count, -count * size);
    tc_shelf_unlock(shelf);
    /* New blocks are marked outside the lock, since that may fault pages in. */
    for (void **slot = end - reused; slot > end - count; block += size) {
        *tc_mark_word(block) = tc_mark_for(block, key);
        *--slot = block;
    }
    return count;
}

size_t tc_arena_refill(struct tc_arena *arena, size_t cls, void **end, size_t wanted)
{
    struct tc_depot *depot = tc_depot_of(arena, cls);
    size_t count = tc_load(&depot->in_use) ? tc_depot_serve(depot, end, wanted) : 0;
    if (count || cls >= TC_CLASSES)
        return count;
    tc_shelf_lock(&arena->shelves[cls]);
    return tc_shelf_refill_and_unlock(&arena->shelves[cls], end, wanted);
}
