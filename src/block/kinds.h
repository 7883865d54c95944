/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each kind of block does with the program's calls. A new kind needs a row in
 * block/kinds.c, and a way to be recognised in block/find.c. The callers hold no lock, and
 * are inside the gate to allocate, free or resize.
 */
#ifndef TC_BLOCK_KINDS_H
#define TC_BLOCK_KINDS_H

#include "fault/faults.h"
#include "heap/heap.h"

/* All but `history` take a live block. */
struct tc_kind {
    /* Reports what is wrong with a block that is to be freed or resized, and traces the call. */
    struct tc_event (*check)(const struct tc_block *block, enum tc_call call);
    /* Whether a sized free can be right. An alignment of 1 stands for none. */
    bool (*has_size)(const struct tc_block *block, size_t size, size_t alignment,
                     enum tc_call call);
    /* False if another thread has just freed the block. */
    bool (*free)(const struct tc_block *block, struct tc_event event);
    /* NULL, with errno kept, if the block has to move. */
    void *(*resize)(const struct tc_block *block, size_t size, struct tc_event event);
    /* The same, for a block that has found no memory to move to. */
    void *(*resize_when_short)(const struct tc_block *block, size_t size, struct tc_event event);
    /* Brings its size to between `least` and `most` if it can, and never moves it. */
    void (*stretch)(const struct tc_block *block, size_t least, size_t most, struct tc_event event);
    struct tc_history (*history)(const struct tc_block *block);
};

extern TC_HIDDEN const struct tc_kind tc_kinds[TC_BLOCK_KINDS];

/* Makes a block of the kind that is wanted now, or returns NULL. */
void *tc_kinds_alloc(struct tc_cache *cache, const struct tc_request *request,
                     struct tc_event event);

#endif
