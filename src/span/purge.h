/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Purging dirty spans across all spaces; arena/idle.h decides how much.
 *
 * A space compares its own dirty bytes with its own threshold, so the common path reads nothing
 * shared; past that it asks for a review. The callers hold no lock.
 */
#ifndef TC_SPAN_PURGE_H
#define TC_SPAN_PURGE_H

#include "span/resident.h"
#include "span/shed.h"
#include "sys/slice.h"

/* The bytes of all slabs and blocks. */
size_t tc_bytes_in_use(void);
size_t tc_bytes_dirty(void);

TC_INLINE void tc_purge_watch(const struct tc_space *space)
{
    if (tc_unlikely(tc_load(&space->dirty) > tc_load(&space->review_at)))
        tc_ask_for_review();
}

/* Has a review come before the spaces together have gained about so many dirty bytes. */
void tc_purge_watch_for(size_t headroom);

struct tc_purge {
    size_t most; /* about so many bytes go, */
    size_t keep; /* but so many stay dirty in all spaces together */
    enum tc_victims victims;
    struct tc_space *space; /* NULL for whichever is the dirtiest */
};

/* Returns the bytes given back. */
size_t tc_purge(struct tc_purge purge, struct tc_slice *slice);

/* What lay unused throughout the period is then owed to the kernel, but for `keep` bytes. */
void tc_purge_end_period(size_t keep);
/* Returns whether all that is owed has been purged. */
bool tc_purge_owed(struct tc_slice *slice);

/* Purges all but `keep` dirty bytes. Returns the bytes given back. */
size_t tc_purge_all(size_t keep);

#endif
