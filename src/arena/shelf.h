/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Filing slabs on a shelf. A slab is filed by its fullness, unless it is swept; the one that
 * refills draw on is on no list. All of this needs the shelf's lock.
 */
#ifndef TC_ARENA_SHELF_H
#define TC_ARENA_SHELF_H

#include "arena/arena.h"

/* As `refile_at`, which no count of free blocks reaches. */
#define TC_UNFILED UINT16_MAX
_Static_assert(TC_MOST_BLOCKS < TC_UNFILED, "no slab has so many blocks");

/* Counts the periods of upkeep, so that a slab can tell how long it has lain on its list. */
extern TC_HIDDEN uint8_t tc_period;
#define TC_PERIOD_MASK 0x7f

/* Adds to the shelf's counts of what is free. To lower them, pass negated numbers. */
void tc_shelf_count(struct tc_shelf *shelf, size_t blocks, size_t bytes);
/* For a caller that changed those counts itself: passes the change on, if it is large enough. */
void tc_shelf_tell_arena(struct tc_shelf *shelf);

/* Makes a slab the shelf's, and counts it. It is not filed yet. */
void tc_shelf_add(struct tc_shelf *shelf, struct tc_slab *slab);
/* Unfiles a slab, and stops counting it. */
void tc_shelf_remove(struct tc_shelf *shelf, struct tc_slab *slab);
/* The same for an empty one, whose record is given up. Its span is left BUSY, for the caller. */
void tc_shelf_close(struct tc_shelf *shelf, struct tc_slab *slab);

/* Takes a slab from wherever it is filed. No free files it again until the caller does. */
void tc_shelf_unfile(struct tc_shelf *shelf, struct tc_slab *slab);
/* Files a slab at the end of its list. A swept one stays so until its next free. */
void tc_shelf_file(struct tc_shelf *shelf, struct tc_slab *slab, bool swept);
/* Has the caller's free file a slab again, unless another thread has unfiled it to purge it. */
void tc_slab_ask_for_filing(struct tc_slab *slab);
/* Makes a slab with no purged page the one that refills draw on, and files the one before it. */
void tc_shelf_make_current(struct tc_shelf *shelf, struct tc_slab *slab);

/* The first slab of a list, or NULL. */
TC_INLINE struct tc_slab *tc_shelf_first_in(const struct tc_shelf *shelf, enum tc_slab_list list)
{
    const struct cds_list_head *head = &shelf->lists[list];
    return head->next == head ? NULL : cds_list_entry(head->next, struct tc_slab, link);
}

/* The slab that a refill would turn to next, or NULL. */
struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf);
/* One of the emptiest slabs that are neither crowded nor swept, or NULL. */
struct tc_slab *tc_shelf_emptiest(const struct tc_shelf *shelf);

/* Does what tc_arena_refill does, but for the depot, and drops the lock. */
size_t tc_shelf_refill_and_unlock(struct tc_shelf *shelf, void **end, size_t wanted);

/*
 * Gives a shelf with no free block another slab, growing the heap only as a last resort. False if
 * memory has run out. It may drop the lock for a while. The other two are steps of it.
 */
bool tc_shelf_restock(struct tc_shelf *shelf);
bool tc_shelf_restock_with_new(struct tc_shelf *shelf);
bool tc_shelf_restock_by_recast(struct tc_shelf *shelf);

/* The free bytes that a shelf can spare as the heap grows. The next call compares with this one. */
size_t tc_shelf_take_stock(struct tc_shelf *shelf);

#endif
