/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Purging inside slabs that a few long-lived blocks keep in use. */
#include "arena/shelf.h"

/* Slabs purged in one sweep, at some microseconds each: a shorter pause, against a slower fall. */
#define MOST_PER_SWEEP 1024

struct sweep {
    bool thorough;
    size_t slabs_left;
    size_t pages;
};

/* Each slab leaves the head of the list, so the lock can be dropped between them. */
static void sweep_list(struct tc_arena *arena, struct tc_shelf *shelf, enum tc_slab_place place,
                       struct sweep *sweep)
{
    struct cds_list_head *list = &shelf->lists[place];
    for (size_t left = shelf->slabs; left && sweep->slabs_left && !cds_list_empty(list); left--) {
        struct tc_slab *slab = cds_list_entry(list->next, struct tc_slab, link);
        if (!slab->idle && !sweep->thorough)
            return;
        size_t pages = tc_slab_purge(slab);
        tc_raise(&arena->purged_pages, pages);
        sweep->pages += pages;
        sweep->slabs_left--;

        cds_list_del(&slab->link);
        cds_list_add_tail(&slab->link, &shelf->lists[TC_SLAB_RESTING]);
        slab->place = TC_SLAB_RESTING;
        slab->refile_at = (uint16_t)(slab->free + 1);
        tc_arena_unlock(arena);
        tc_arena_lock(arena);
    }
}

static void sweep_shelf(struct tc_arena *arena, struct tc_shelf *shelf, struct sweep *sweep)
{
    tc_arena_lock(arena);
    struct tc_slab *slab = shelf->current;
    if (sweep->thorough) {
        if (slab) {
            tc_shelf_unfile(shelf, slab);
            tc_shelf_file(shelf, slab);
        }
        sweep_list(arena, shelf, TC_SLAB_ROOMY, sweep);
    }
    sweep_list(arena, shelf, TC_SLAB_SPARSE, sweep);
    /* Slabs join at the tail, so the idle ones are always a run at the head. */
    cds_list_for_each_entry_reverse (slab, &shelf->lists[TC_SLAB_SPARSE], link) {
        if (slab->idle)
            break;
        slab->idle = true;
    }
    tc_arena_unlock(arena);
}

size_t tc_arenas_purge_slabs(bool thorough)
{
    struct sweep sweep = {.thorough = thorough, .slabs_left = thorough ? SIZE_MAX : MOST_PER_SWEEP};
    tc_for_each_arena (arena) {
        for (struct tc_shelf *shelf = arena->shelves; shelf < arena->shelves + TC_CLASSES;
             shelf++) {
            if (tc_load(&shelf->slabs))
                sweep_shelf(arena, shelf, &sweep);
        }
    }
    return sweep.pages * TC_PAGE;
}
