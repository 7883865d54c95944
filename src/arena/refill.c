/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handing blocks out in batches. */
#include "arena/batches.h"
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

size_t tc_arena_refill(struct tc_arena *arena, size_t cls, void **end, size_t wanted)
{
    struct tc_shelf *shelf = &arena->shelves[cls];
    tc_arena_lock(arena);
    tc_store(&shelf->store.open, true);
    size_t count = tc_batch_take(arena, cls, end, wanted);
    if (count) {
        tc_arena_unlock(arena);
        return count;
    }

    struct carving carving = {0};
    while (count < wanted && !carving.count) {
        struct tc_slab *slab = shelf->current ? shelf->current : tc_shelf_first(shelf);
        if (!slab) {
            if (count || !tc_shelf_restock(arena, cls))
                break;
            continue;
        }
        if (slab != shelf->current) {
            tc_shelf_unfile(shelf, slab);
            tc_shelf_make_current(arena, shelf, slab);
        }
        count += tc_slab_take(slab, end - count, wanted - count);
        if (count < wanted && slab->free)
            carving = carve(slab, wanted - count);
        if (!slab->free) {
            tc_shelf_unfile(shelf, slab);
            slab->refile_at = 1;
        }
    }
    tc_raise(&shelf->out, count + carving.count);
    tc_assert(count + carving.count <= wanted &&
              shelf->out <= shelf->slabs * tc_classes[cls].blocks);
    tc_arena_unlock(arena);
    mark_carving(carving, tc_classes[cls].size, end - count);
    return count + carving.count;
}
