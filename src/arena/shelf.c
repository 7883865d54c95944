/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shelf's lists. */
#include "arena/shelf.h"

void tc_shelf_unfile(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_assert(tc_lock_is_mine(&tc_arenas[slab->arena].lock, TC_RANK_ARENA));
    tc_assert((slab->place == TC_SLAB_CURRENT) == (shelf->current == slab));
    if (slab->place < TC_SLAB_LISTS)
        cds_list_del(&slab->link);
    else if (slab->place == TC_SLAB_CURRENT)
        shelf->current = NULL;
    slab->place = TC_SLAB_FULL;
}

/* First in, first out: the longer a slab waits, the more free blocks it has gathered. */
void tc_shelf_file(struct tc_shelf *shelf, struct tc_slab *slab)
{
    size_t until;
    slab->place = tc_slab_place_for(slab->free, tc_classes[tc_slab_class(slab)].blocks, &until);
    tc_assert(shelf == &tc_arenas[slab->arena].shelves[tc_slab_class(slab)] && slab->free < until);
    slab->refile_at = (uint16_t)until;
    slab->idle = false;
    if (slab->place < TC_SLAB_LISTS)
        cds_list_add_tail(&slab->link, &shelf->lists[slab->place]);
}

struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf)
{
    for (const struct cds_list_head *list = shelf->lists; list < shelf->lists + TC_SLAB_LISTS;
         list++) {
        if (list->next != list)
            return cds_list_entry(list->next, struct tc_slab, link);
    }
    return NULL;
}

void tc_shelf_make_current(struct tc_arena *arena, struct tc_shelf *shelf, struct tc_slab *slab)
{
    struct tc_slab *old = shelf->current;
    tc_assert(slab->arena == arena->index && slab->free > 0 && slab != old);
    if (old) {
        tc_shelf_unfile(shelf, old);
        tc_shelf_file(shelf, old);
    }
    if (slab->purged_pages) {
        tc_lower(&arena->purged_pages, slab->purged_pages);
        tc_slab_revive(slab);
    }
    slab->place = TC_SLAB_CURRENT;
    slab->refile_at = tc_classes[tc_slab_class(slab)].blocks;
    shelf->current = slab;
}
