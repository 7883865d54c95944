/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Purging inside the slabs that a few long-lived blocks keep in use. */
#include "arena/pages.h"
#include "arena/shelf.h"

void tc_arenas_end_period(void)
{
    tc_for_each_arena (arena) {
        tc_for_each_shelf (shelf, arena) {
            if (!tc_load(&shelf->slabs))
                continue;
            tc_shelf_lock(shelf);
            tc_store(&shelf->owed, tc_min(shelf->low, shelf->free));
            shelf->low = shelf->free;
            tc_store(&shelf->refaulted, 0);
            tc_shelf_unlock(shelf);
        }
    }
}

/* Only sparse slabs: a purged slab's frees are slower, and a fuller one has few free pages. */
bool tc_arenas_purge_owed(struct tc_slice *slice)
{
    tc_for_each_arena (arena) {
        tc_for_each_shelf (shelf, arena) {
            while (tc_load(&shelf->owed)) {
                if (tc_slice_is_over(slice))
                    return false;
                tc_shelf_lock(shelf);
                struct tc_slab *slab = tc_shelf_emptiest(shelf, false);
                bool sparse = slab && slab->place == TC_SLAB_SPARSE;
                tc_store(&shelf->owed, sparse ? tc_excess(shelf->owed, slab->free) : 0);
                if (sparse)
                    tc_slab_purge(shelf, slab);
                tc_shelf_unlock(shelf);
            }
        }
    }
    return true;
}

/* Each slab leaves the lists that are looked at, so the lock can be dropped between them. */
static size_t purge_shelf(struct tc_shelf *shelf)
{
    size_t bytes = 0;
    tc_shelf_lock(shelf);
    if (shelf->current)
        tc_shelf_refile(shelf, shelf->current);
    struct tc_slab *slab;
    for (size_t left = shelf->slabs; left && (slab = tc_shelf_untrimmed(shelf)); left--) {
        bytes += tc_slab_purge(shelf, slab);
        tc_shelf_unlock(shelf);
        tc_shelf_lock(shelf);
    }
    tc_shelf_unlock(shelf);
    return bytes;
}

size_t tc_arenas_purge_all(void)
{
    size_t bytes = 0;
    tc_for_each_arena (arena) {
        tc_for_each_shelf (shelf, arena)
            bytes += tc_load(&shelf->slabs) ? purge_shelf(shelf) : 0;
    }
    return bytes;
}
