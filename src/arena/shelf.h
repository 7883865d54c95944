/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filing slabs on a shelf. All of this needs the shelf's lock. */
#ifndef TC_ARENA_SHELF_H
#define TC_ARENA_SHELF_H

#include "arena/arena.h"
#include "arena/policy.h"

void tc_shelf_report(struct tc_shelf *shelf);

/* Call it after a change to free_bytes. */
TC_INLINE void tc_shelf_report_if_due(struct tc_shelf *shelf)
{
    if (tc_unlikely(shelf->free_bytes - shelf->reported_bytes + TC_REPORT_STEP >
                    2 * TC_REPORT_STEP))
        tc_shelf_report(shelf);
}

TC_INLINE void tc_shelf_lower_free(struct tc_shelf *shelf, size_t blocks)
{
    tc_lower(&shelf->free, blocks);
    shelf->low = tc_min(shelf->low, shelf->free);
}

/* For blocks that have just gone out. */
TC_INLINE void tc_shelf_note_taken(struct tc_shelf *shelf, size_t blocks)
{
    tc_shelf_lower_free(shelf, blocks);
    tc_lower(&shelf->free_bytes, blocks * tc_classes[tc_shelf_class(shelf)].size);
    tc_shelf_report_if_due(shelf);
}

/* Makes a slab the shelf's, and counts it. It is not filed yet. */
void tc_shelf_add(struct tc_shelf *shelf, struct tc_slab *slab);
/* Unfiles a slab, and stops counting it. */
void tc_shelf_remove(struct tc_shelf *shelf, struct tc_slab *slab);
/* The same for an empty one, whose record is given up. Its span is left BUSY, for the caller. */
void tc_shelf_close(struct tc_shelf *shelf, struct tc_slab *slab);

/* Takes a slab from wherever it is filed. It then counts as full. */
void tc_shelf_unfile(struct tc_shelf *shelf, struct tc_slab *slab);
/* Files a slab again, at the end of the list for its free blocks. */
void tc_shelf_refile(struct tc_shelf *shelf, struct tc_slab *slab);
/* The same for one whose `free` has reached `refile_at`. */
void tc_shelf_note_free(struct tc_shelf *shelf, struct tc_slab *slab);
/* Keeps refills from a slab until one of its blocks comes back. */
void tc_shelf_file_unusable(struct tc_shelf *shelf, struct tc_slab *slab);
/* Files one that has just been purged. Nothing looks for free pages in it until its next free. */
void tc_shelf_file_purged(struct tc_shelf *shelf, struct tc_slab *slab);

/* The first slab of the first list that has one, or NULL. */
struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf);
/* One of the emptiest slabs that have room to spare, or NULL. */
struct tc_slab *tc_shelf_emptiest(const struct tc_shelf *shelf, bool purged_too);
/* A slab, other than the current one, that may have a free page to purge; or NULL. */
struct tc_slab *tc_shelf_untrimmed(const struct tc_shelf *shelf);

/* Makes a slab that is not purged the one that refills draw on, and files the one before it. */
void tc_shelf_make_current(struct tc_shelf *shelf, struct tc_slab *slab);

/*
 * Gives a shelf with no free block another slab, growing the heap only as a last
 * resort. False if memory has run out. May drop the lock for a while.
 */
bool tc_shelf_restock(struct tc_shelf *shelf);

/* The part of that which makes a new slab, and makes it current. */
bool tc_shelf_restock_with_new(struct tc_shelf *shelf);

/* The part of that which recasts a slab of another class, from any arena. */
bool tc_shelf_restock_by_recast(struct tc_shelf *shelf);

#endif
