/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handing blocks out in batches. */
#include "arena/pages.h"
#include "arena/shelf.h"

/* Blocks just carved. They are marked outside the lock, since that may fault pages in. */
struct carving {
    char *first;
    size_t count;
    uint64_t key;
};

static struct carving carve(struct tc_slab *slab, size_t wanted)
{
    size_t count = tc_min(wanted, slab->free);
    return (struct carving){tc_slab_carve(slab, count), count, slab->key};
}

static void mark_carving(struct carving carving, size_t size, void **end)
{
    char *block = carving.first;
    for (void **stop = end - carving.count; end > stop; block += size) {
        *tc_mark_word(block) = tc_mark_for(block, carving.key);
        *--end = block;
    }
}

/* The slab to draw on, or NULL. */
static struct tc_slab *next_slab(struct tc_shelf *shelf, bool may_restock)
{
    for (;;) {
        struct tc_slab *slab = shelf->current ? shelf->current : tc_shelf_first(shelf);
        if (!slab) {
            if (!may_restock || !tc_shelf_restock(shelf))
                return NULL;
        } else if (tc_unlikely(slab->survivors) && tc_load(&tc_recasting_is_off)) {
            tc_shelf_file_unusable(shelf, slab);
        } else if (slab == shelf->current) {
            return slab;
        } else if ((may_restock || !slab->purged) && tc_slab_revive(slab)) {
            tc_shelf_make_current(shelf, slab);
            return slab;
        } else {
            return NULL;
        }
    }
}

size_t tc_arena_refill(struct tc_arena *arena, size_t cls, void **end, size_t wanted)
{
    struct tc_shelf *shelf = &arena->shelves[cls];
    struct tc_depot *depot = &arena->depots[cls];
    size_t count = tc_load(&depot->in_use) ? tc_depot_serve(depot, end, wanted) : 0;
    if (count)
        return count;

    tc_shelf_lock(shelf);
    struct carving carving = {0};
    struct tc_slab *slab;
    while (count < wanted && !carving.count && (slab = next_slab(shelf, !count))) {
        count += tc_slab_take(slab, end - count, wanted - count);
        if (count < wanted && slab->free)
            carving = carve(slab, wanted - count);
        if (!slab->free)
            tc_shelf_file_unusable(shelf, slab);
    }
    tc_assert(count + carving.count <= wanted);
    tc_shelf_note_taken(shelf, count + carving.count);
    tc_shelf_unlock(shelf);
    mark_carving(carving, tc_classes[cls].size, end - count);
    return count + carving.count;
}
