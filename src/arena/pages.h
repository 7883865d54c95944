/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Purging the pages inside slabs on which no block is out; arena/idle.h decides how many. */
#ifndef TC_ARENA_PAGES_H
#define TC_ARENA_PAGES_H

#include "arena/arena.h"

enum tc_slab_choice {
    TC_OLD_SLABS,   /* sparse ones that no refill has needed for a whole period */
    TC_CHEAP_SLABS, /* as the next, but only those in which 3/4 of the pages are free */
    TC_SPARE_SLABS, /* the emptiest, of the classes that have a surplus */
    TC_ALL_SLABS,
};

/* Purges about so many bytes, and returns how many. The caller holds no lock. */
size_t tc_slabs_purge(enum tc_slab_choice choice, size_t bytes, struct tc_slice *slice);

/* Purges the pages from `start` whose bits are set, and returns their bytes. */
size_t tc_purge_pages(char *start, uint64_t pages);

/* These two need the lock of the slab's shelf. */

/* Returns the bytes. It drops the lock for the system calls, so the slab may be gone afterwards. */
size_t tc_slab_purge(struct tc_shelf *shelf, struct tc_slab *slab);

/* Takes the pages into use again, with their marks. Fails if that would pass the limit. */
bool tc_slab_revive(struct tc_slab *slab);

#endif
