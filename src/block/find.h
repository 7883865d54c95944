/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one lookup and the one iterator for blocks of every kind. Nothing is read through an
 * address until a map has shown that it is ours.
 */
#ifndef TC_BLOCK_FIND_H
#define TC_BLOCK_FIND_H

#include "heap/block.h"

/* Describes the block around any address, or why there is none. Takes no lock. */
void tc_block_find(const void *p, struct tc_block *block);

/*
 * The same from records alone, for an address that the program may not be able to read.
 * A small ordinary block that is in a cache then counts as live.
 */
void tc_block_locate(const void *p, struct tc_block *block);

#define TC_KIND(kind) (1U << (kind))
#define TC_EVERY_KIND (TC_KIND(TC_BLOCK_KINDS) - 1)

/*
 * Visits the blocks of these kinds that are live or in the quarantine, in address order.
 * It needs every lock.
 */
void tc_blocks_walk(unsigned kinds, tc_block_visitor *visit, void *context);

#endif
