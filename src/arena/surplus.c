/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When the heap grows, the free bytes of classes that are not using them go to those that are. */
#include "arena/pages.h"
#include "arena/recast.h"
#include "arena/shelf.h"

/* The bytes that a shelf can spare at this growth of the heap. The next is compared with it. */
static size_t look_at_surplus(struct tc_shelf *shelf)
{
    size_t free = tc_load(&shelf->free);
    size_t before = tc_load(&shelf->free_at_growth);
    if (free != before)
        tc_store(&shelf->free_at_growth, free);
    return tc_shelf_surplus(free, before, tc_load(&shelf->slabs),
                            tc_classes[tc_shelf_class(shelf)]);
}

/* The shelf with the most to spare, of any class but `except`. A hint, since nothing is locked. */
static struct tc_shelf *find_donor(size_t except)
{
    struct tc_shelf *best = NULL;
    size_t most = 0;
    tc_for_each_arena (arena) {
        for (uint64_t shelves = tc_load(&arena->roomy_shelves); shelves; shelves &= shelves - 1) {
            size_t cls = tc_lowest_bit(shelves);
            size_t surplus = look_at_surplus(&arena->shelves[cls]);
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
    bool pays = tc_recast_pays(tc_excess(yield, tc_slab_purged_bytes(slab)), slab->span->size) &&
                tc_slab_revive(slab);
    struct tc_slab *recast = pays ? tc_arena_take_record(arena, slab_kind) : NULL;
    if (!recast) {
        tc_arena_put_record(arena, survivors_kind, survivors);
        return false;
    }
    tc_shelf_remove(donor, slab);
    tc_store(&recast->shelf, shelf->number);
    tc_recast(slab, cls, survivors, recast);
    tc_shelf_add(shelf, recast);
    tc_shelf_make_current(shelf, recast);

    if (slab->survivors)
        tc_arena_put_record(arena, survivors_kind, slab->survivors);
    tc_arena_put_record(arena, tc_slab_record_kind(slab->blocks), slab);
    return true;
}

/* A slab that yields too little goes to the end of its list. */
static bool recast_one_of(struct tc_shelf *shelf, struct tc_shelf *donor)
{
    for (unsigned looks = 0; looks < TC_LOOKS / 2; looks++) {
        struct tc_slab *slab = tc_shelf_emptiest(donor, looks % 2 == 0);
        if (!slab && looks == 0)
            __atomic_fetch_and(&tc_shelf_arena(donor)->roomy_shelves,
                               ~((uint64_t)1 << tc_shelf_class(donor)), __ATOMIC_RELAXED);
        if (!slab)
            continue;
        if (recast(shelf, donor, slab))
            return true;
        (slab->place == TC_SLAB_PURGED ? tc_shelf_file_purged : tc_shelf_refile)(donor, slab);
    }
    return false;
}

/* The second lock is only tried, so the order does not matter. */
bool tc_shelf_restock_by_recast(struct tc_shelf *shelf)
{
    bool may = !tc_load(&tc_recasting_is_off) && tc_arenas_free_bytes() >= TC_LEAST_SURPLUS;
    struct tc_shelf *donor = may ? find_donor(tc_shelf_class(shelf)) : NULL;
    if (!donor || !tc_lock_try(&donor->lock, TC_RANK_SHELF))
        return false;
    bool done = recast_one_of(shelf, donor);
    tc_shelf_unlock(donor);
    return done;
}

/* Purges one of the shelf's emptiest slabs. Returns false if it has none that is worth a look. */
static bool purge_one(struct tc_shelf *shelf, bool only_if_cheap, size_t *bytes)
{
    tc_shelf_lock(shelf);
    struct tc_slab *slab = tc_shelf_emptiest(shelf, false);
    bool worth_it = slab && (!only_if_cheap || tc_slab_is_mostly_free_pages(slab));
    if (worth_it)
        *bytes += tc_slab_purge(shelf, slab);
    else if (slab)
        tc_shelf_refile(shelf, slab);
    tc_shelf_unlock(shelf);
    return worth_it;
}

/* Each shelf with a surplus gives in turn, and the search ends where slabs have no free page. */
size_t tc_arenas_purge_surplus(size_t bytes, bool only_if_cheap, struct tc_slice *slice)
{
    size_t purged = 0;
    tc_for_each_arena (arena) {
        for (uint64_t shelves = tc_load(&arena->roomy_shelves); shelves; shelves &= shelves - 1) {
            size_t cls = tc_lowest_bit(shelves);
            /* Or classes that ebb and flow with their bins would pay for each other's refaults. */
            size_t refaulted = only_if_cheap ? 0 : tc_load(&arena->shelves[cls].refaulted);
            size_t needed = tc_min(refaulted, TC_BIN_MOST_BYTES);
            size_t goal =
                tc_min(bytes, purged + tc_excess(look_at_surplus(&arena->shelves[cls]), needed));
            for (size_t before = purged; purged < goal && !tc_slice_is_over(slice);
                 before = purged) {
                if (!purge_one(&arena->shelves[cls], only_if_cheap, &purged))
                    break;
                tc_slice_gave_back(slice, tc_max(purged - before, TC_SLAB_UNIT));
            }
        }
    }
    return purged;
}
