/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which blocks the program should move, and where to. Only those in slabs gain by it: an ordinary
 * block by the rules of arena/pack.h, and a user heap's by the same rules within its lane.
 * The callers hold no lock, and give a live block.
 */
#ifndef TC_BLOCK_MOVING_H
#define TC_BLOCK_MOVING_H

#include "heap/block.h"

bool tc_block_should_move(const struct tc_block *block);

/* A block of the same size and heap in the slab that is being filled; or NULL. */
void *tc_block_packed_place(const struct tc_block *block);

#endif
