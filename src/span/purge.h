/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When dirty memory goes back to the kernel. All spaces' dirty spans are one pool (base/pool.h).
 *
 * A space compares its own dirty bytes with its own threshold, so the common path reads nothing
 * shared; past that it asks for a review, which heap/upkeep.h makes. The callers hold no lock.
 */
#ifndef TC_SPAN_PURGE_H
#define TC_SPAN_PURGE_H

#include "span/policy.h"
#include "span/resident.h"
#include "span/space.h"
#include "sys/slice.h"

struct tc_purge_policy tc_purge_policy(void);

/* The bytes of all slabs and blocks. */
size_t tc_bytes_in_use(void);
size_t tc_bytes_dirty(void);

/* tc_cap_under_soft_limit, with the limit in force and the misses that have been noted. */
size_t tc_purge_soft_cap(size_t cap, size_t rest);

TC_INLINE void tc_purge_watch(const struct tc_space *space)
{
    if (tc_unlikely(tc_load(&space->dirty) > tc_load(&space->review_at)))
        tc_store(&tc_review_is_due, true);
}

/* Purges down from the cap if need be, and sets each space's next threshold. */
void tc_purge_review(struct tc_slice *slice);

/*
 * The heap has grown by `size`, because no dirty span would hold `request`. Purges up to as much
 * in exchange, if too much lies dirty, and returns how much.
 */
size_t tc_purge_for_growth(size_t size, size_t request, size_t live, struct tc_slice *slice);

/* Whether `size` resident bytes could turn dirty and stay under the cap. */
bool tc_purge_has_room(size_t size);

/* Records memory that was given back and may be missed. */
void tc_purge_note_spill(size_t size);
/* Records that the heap has grown by so much. */
void tc_purge_note_miss(size_t size);
/* A block has grown in place by so many clean bytes. */
void tc_purge_note_regrowth(size_t size);

/* What lay unused throughout the period is then owed to the kernel. */
void tc_purge_end_period(void);
/* Returns whether all that is owed has been purged. */
bool tc_purge_owed(struct tc_slice *slice);

/* Purges all but `keep` dirty bytes, and resets the cap. Returns the bytes given back. */
size_t tc_purge_all(size_t keep);

#endif
