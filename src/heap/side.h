/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The side heap, which serves threads while the gate is closed and touches no arena or space.
 *
 * Each of its slabs and larger blocks is a mapping of its own. They are in both maps from the
 * start, so the fast paths and the lookup treat them like any others, and the heap takes them over
 * before the gate opens.
 *
 * The fork can come between any two of its stores. They are ordered so that the child loses at
 * most the block that a thread was making or freeing. The callers hold the side heap's lock.
 */
#ifndef TC_HEAP_SIDE_H
#define TC_HEAP_SIDE_H

#include "heap/heap.h"
#include "heap/pile.h"

/* Small blocks that were freed during a fork: marked, and from any slab. */
struct tc_side_blocks {
    struct tc_pile of_class[TC_CLASSES];
};

/* An ordinary block, or NULL. */
void *tc_side_alloc(const struct tc_request *request);

/* Whether it can take a live block: a small ordinary one, or a larger one of its own. */
bool tc_side_takes(const struct tc_block *block);
/* False if another thread has just freed the block. */
bool tc_side_free(const struct tc_block *block);

/*
 * Gives its slabs and spans to the heap, and its free blocks to the caller, who is the only thread
 * inside the gate.
 */
void tc_side_hand_over(struct tc_side_blocks *blocks);
/* Frees those blocks, and returns their bytes. That may report, so the caller holds no lock. */
size_t tc_side_flush(struct tc_side_blocks *blocks);

/* In a forked child: drops what a thread may have left half changed. */
void tc_side_after_fork(void);

#endif
