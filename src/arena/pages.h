/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pages inside a slab on which no block is out. The callers hold the lock of its shelf. */
#ifndef TC_ARENA_PAGES_H
#define TC_ARENA_PAGES_H

#include "arena/arena.h"

/*
 * Purges them, and files the slab as purged. Returns the bytes that were not purged already. It
 * drops the lock for the system calls, so the slab may be gone afterwards.
 */
size_t tc_slab_purge(struct tc_shelf *shelf, struct tc_slab *slab);

bool tc_slab_is_mostly_free_pages(const struct tc_slab *slab);

/* Purges the pages from `start` whose bits are set, and returns their bytes. */
size_t tc_purge_pages(char *start, uint64_t pages);

/* Takes them into use again, with their marks. Fails if that would pass the limit. */
bool tc_slab_revive(struct tc_slab *slab);

#endif
