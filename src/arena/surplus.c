/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Before the heap grows, a class that is not using its free bytes gives a slab to one that is. */
#include "arena/pages.h"
#include "arena/recast.h"
#include "arena/shelf.h"

/* The shelf with the most to spare, of any class but `except`. A hint, since nothing is locked. */
static struct tc_shelf *find_donor(size_t except)
{
    struct tc_shelf *best = NULL;
    size_t most = 0;
    tc_for_each_arena (arena) {
        for (uint64_t shelves = tc_load(&arena->roomy_shelves); shelves; shelves &= shelves - 1) {
            size_t cls = tc_lowest_bit(shelves);
            size_t surplus = tc_shelf_take_stock(&arena->shelves[cls]);
            if (surplus > most && cls != except) {
                most = surplus;
                best = &arena->shelves[cls];
            }
        }
    }
    return best;
}

/* Both shelves are locked. */
static bool recast(struct tc_shelf *shelf, struct tc_shelf *donor, struct tc_slab *slab)
{
    struct tc_arena *arena = tc_shelf_arena(shelf);
    size_t cls = tc_shelf_class(shelf);
    unsigned survivors_kind = tc_survivors_record_kind(slab->span);
    unsigned slab_kind = tc_slab_record_kind(tc_recast_blocks(slab, cls));
    if (slab->span->size - tc_slab_bytes_out(slab) < tc_classes[cls].size)
        return false;
    struct tc_survivors *survivors = tc_arena_take_record(arena, survivors_kind);
    if (!survivors)
        return false;
    size_t yield = tc_recast_try(slab, cls, survivors) * tc_classes[cls].size;
    /* Purged pages cost as much to use as fresh ones. */
    bool pays = !tc_is_crowded(tc_excess(yield, tc_bytes_of_pages(slab->span->purged_pages)),
                               slab->span->size) &&
                tc_slab_revive(slab);
    struct tc_slab *recast = pays ? tc_arena_take_record(arena, slab_kind) : NULL;
    if (!recast) {
        tc_arena_put_record(arena, survivors_kind, survivors);
        return false;
    }
    tc_shelf_remove(donor, slab);
    tc_store_release(&recast->shelf, shelf->number);
    tc_recast(slab, cls, survivors, recast);
    tc_shelf_add(shelf, recast);
    tc_shelf_make_current(shelf, recast);

    if (slab->survivors)
        tc_arena_put_record(arena, survivors_kind, slab->survivors);
    tc_arena_put_record(arena, tc_slab_record_kind(slab->blocks), slab);
    return true;
}

/* It tries swept slabs and others by turns. One that yields too little goes back to wait. */
static bool recast_one_of(struct tc_shelf *shelf, struct tc_shelf *donor)
{
    if (!tc_shelf_emptiest(donor) && !tc_shelf_first_in(donor, TC_SWEPT))
        __atomic_fetch_and(&tc_shelf_arena(donor)->roomy_shelves,
                           ~((uint64_t)1 << tc_shelf_class(donor)), __ATOMIC_RELAXED);
    for (unsigned tried = 0; tried < TC_CANDIDATES / 2; tried++) {
        struct tc_slab *slab = tc_shelf_emptiest(donor);
        struct tc_slab *swept = tc_shelf_first_in(donor, TC_SWEPT);
        if (swept && (!slab || (tried % 2 == 0 && !tc_shelf_first_in(donor, TC_SPARSE))))
            slab = swept;
        if (!slab)
            break;
        if (recast(shelf, donor, slab))
            return true;
        tc_shelf_file(donor, slab, slab->swept && slab->span->purged_pages);
    }
    return false;
}

/* The second lock is only tried, so the order does not matter. */
bool tc_shelf_restock_by_recast(struct tc_shelf *shelf)
{
    struct tc_shelf *donor =
        tc_load(&tc_recasting_is_off) ? NULL : find_donor(tc_shelf_class(shelf));
    if (!donor || !tc_lock_try(&donor->lock, TC_RANK_SHELF))
        return false;
    bool done = recast_one_of(shelf, donor);
    tc_shelf_unlock(donor);
    return done;
}
