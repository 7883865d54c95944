/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shadow of a user heap's blocks, and random calls that are checked against it. */
#ifndef TEST_HEAPS_SLOTS_H
#define TEST_HEAPS_SLOTS_H

#include "heaps/heaps.h"

/* A slot belongs to whichever thread has set `taken`. */
struct slot {
    bool taken;
    void *block;
    size_t size;
    uint64_t tag;
    tcalloc_heap *heap;
};

/* Fills an empty slot from `heap`, or else resizes, moves or frees its block. */
void step(struct slot *slot, tcalloc_heap *heap, uint64_t *random);
void step_unless_taken(struct slot *slot, tcalloc_heap *heap, uint64_t *random);

/* The slots must have all the heap's blocks. */
void check_live_bytes(tcalloc_heap *heap, const struct slot *slots, size_t count);

#endif
