/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The quarantine: freed debug blocks wait here, first in and first out, and are
 * validated as they leave for the heap.
 *
 * It is cut into shards, each with its own lock. Every thread starts on the first, and moves to
 * another when it finds its shard locked. The shards in use split the quarantine's size equally:
 *
 *   blocks + their records <= quarantine=SIZE
 *
 * Besides those, it keeps the latest block that was too large for a shard's share.
 *
 * Every debug block passes through a shard's lock on its way back to the heap. So
 * with all the locks held, a block that was seen live stays in place.
 */
#ifndef TC_DEBUG_QUARANTINE_H
#define TC_DEBUG_QUARANTINE_H

#include "debug/evidence.h"

/* Takes a FREED block, and releases those that it displaces. Unless `hold`, it leaves at once. */
void tc_quarantine_add(char *base, size_t room, struct tc_record *record,
                       union tc_free_record freed, bool hold);

/* Validates and releases every block. `call` is for the report. Returns whether there was any. */
bool tc_quarantine_drain(const char *call);

/* Zero if the block is not here. */
union tc_free_record tc_quarantine_find(const char *base);

/* Looks for a damaged block. It needs the locks. */
bool tc_quarantine_find_damage(struct tc_evidence *evidence);

/* Keeps checks of the whole heap out while a live block's zones move. Returns the lock to drop. */
struct tc_lock *tc_quarantine_lock_own(void);

void tc_quarantine_lock_step(enum tc_lock_step step);

#endif
