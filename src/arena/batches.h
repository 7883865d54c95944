/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The batch stores. Each is a pool (base/pool.h), counted in blocks. */
#ifndef TC_ARENA_BATCHES_H
#define TC_ARENA_BATCHES_H

#include "arena/arena.h"

/* Stores as many of the first blocks as fit, and returns how many. The caller holds no lock. */
size_t tc_batch_offer(struct tc_shelf *shelf, void *const *blocks, size_t count);

/* Fills as tc_arena_refill does. Needs the shelf's lock. */
size_t tc_batch_take(struct tc_shelf *shelf, void **end, size_t wanted);

/* Records that a refill found the store empty. Needs the lock. */
void tc_batch_note_miss(struct tc_shelf *shelf, size_t wanted);

#endif
