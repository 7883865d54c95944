/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When dirty memory goes back to the kernel, on the threads that allocate and free.
 *
 * One cap covers all spaces (see span/policy.h). A space compares its own dirty
 * bytes with its own threshold, so the common path reads nothing shared. The
 * callers of these functions hold no lock.
 */
#ifndef TC_SPAN_PURGE_H
#define TC_SPAN_PURGE_H

#include "span/policy.h"
#include "span/space.h"

struct tc_purge_policy tc_purge_policy(void);

/* Purges down from the cap if need be, and sets each space's next threshold. */
void tc_purge_review(void);

TC_INLINE void tc_purge_if_due(const struct tc_space *space)
{
    if (tc_unlikely(tc_load(&space->dirty) > tc_load(&space->review_at)))
        tc_purge_review();
}

/* Whether `size` more dirty bytes would stay under the cap. */
bool tc_purge_has_room(size_t size);

/*
 * Call before faulting in `size` bytes, now counted as used, because no dirty
 * span would hold `request`. Purges as much in exchange, if too much lies dirty.
 * Growth soon after a purge raises the cap.
 */
void tc_purge_for_growth(size_t size, size_t request);

/* Records memory that was given back and may be missed. */
void tc_purge_note_returned(size_t size);

/* Ends a period: purges what lay unused throughout it. */
void tc_purge_decay(void);

/* Purges all but `keep` dirty bytes, and resets the cap. Returns the bytes given back. */
size_t tc_purge_all(size_t keep);

#endif
