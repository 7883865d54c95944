/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Helping the program to empty slabs by moving its blocks.
 *
 * A block moves to the slab that its arena is filling, which stays the same until it is full, and
 * blocks never move out of that one or of a full one. So every round of moves fills a slab for
 * good or empties one, and the moves come to an end. The callers are inside the gate.
 */
#ifndef TC_ARENA_PACK_H
#define TC_ARENA_PACK_H

#include "base/compiler.h"

/* For a live, ordinary block of this class. */
bool tc_pack_would_help(const void *block, size_t cls);

/* A place for its copy, or NULL if moving it would not help. */
void *tc_pack_alloc(const void *block, size_t cls);

#endif
