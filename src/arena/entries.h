/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slab's entries in the slab map. The callers hold the lock of the slab's shelf. */
#ifndef TC_ARENA_ENTRIES_H
#define TC_ARENA_ENTRIES_H

#include "arena/slab.h"

/*
 * The checked memcpy uses this in place of a class's `magic` at addresses that have no entry. There
 * blocks end where a cache line does; but once a slab has gone without an entry, at any byte.
 */
extern TC_HIDDEN uint64_t tc_magic_outside_slabs;

/* For slabs that never get an entry, as a user heap's. It needs the side heap's lock. */
void tc_entries_expect_unlisted_slabs(void);

/* Where a slab's entries say that its blocks end. A recast one may have survivors anywhere. */
TC_INLINE uintptr_t tc_entries_end(const struct tc_slab *slab)
{
    return (uintptr_t)slab->span->start +
           (slab->survivors ? slab->span->size : tc_slab_carved_bytes(slab));
}

/* The next entry that names a slab, in the first map or a larger one; or NULL. Start with zero. */
struct tc_slab_entry *tc_entries_next(const struct tc_slab *slab, size_t *turn);

void tc_entries_claim(struct tc_slab *slab);
void tc_entries_release(const struct tc_slab *slab);

/* Sends every free to the slow path. Call it before any mark goes. */
void tc_entries_suspend(const struct tc_slab *slab);

/* Brings them up to date. They named `old`, which is another record only when a slab is recast. */
void tc_entries_update(const struct tc_slab *old, struct tc_slab *slab);

/* Whether a slab has gone without an entry, and a larger map would be worth its address space. */
bool tc_entries_need_room(size_t bytes_in_use);

/* A table for tc_entries_move_to, or NULL. The caller holds no lock. */
struct tc_slab_map tc_entries_larger_map(void);
/* It needs the locks of every arena, and of the side heap. */
void tc_entries_move_to(struct tc_slab_map map);

#endif
