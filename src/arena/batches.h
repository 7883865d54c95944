/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The batch stores. Their type, and when they take blocks, are in arena/arena.h. */
#ifndef TC_ARENA_BATCHES_H
#define TC_ARENA_BATCHES_H

#include "arena/arena.h"

/* The most blocks that a store holds, and the most bytes in all of an arena's stores. */
#define TC_BATCH_STORE_BLOCKS ((size_t)1024)
#define TC_BATCH_STORE_BYTES TC_MIB

/* Stores all the blocks, or none. The caller holds no lock. */
bool tc_batch_offer(struct tc_arena *arena, size_t cls, void *const *blocks, size_t count);

/* Fills as tc_arena_refill does. Needs the arena's lock. */
size_t tc_batch_take(struct tc_arena *arena, size_t cls, void **end, size_t wanted);

#endif
