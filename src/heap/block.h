/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From a pointer that the program passed in, to a block known to be live.
 * Every slow path goes through here. Nothing is read through the pointer until
 * the page map has shown that it is ours.
 */
#ifndef TC_HEAP_BLOCK_H
#define TC_HEAP_BLOCK_H

#include "arena/slab.h"

struct tc_block {
    char *start;
    size_t usable;
    struct tc_span *span;
    struct tc_slab *slab; /* NULL unless it is small */
};

enum tc_verdict {
    TC_BLOCK_LIVE,
    TC_BLOCK_FREED,
    TC_BLOCK_INTERIOR, /* inside a block, live or not */
    TC_BLOCK_UNUSED,   /* in a slab, but in no block that was ever handed out */
    TC_BLOCK_RELEASED, /* where the heap once had a block or a slab */
    TC_BLOCK_FOREIGN,
};

/* Describes the block around `p` for the first three verdicts. Takes no lock. */
enum tc_verdict tc_block_find(void *p, struct tc_block *block);

/* Whether a sized free can be right. An alignment of 1 stands for none. */
bool tc_block_has_size(const struct tc_block *block, size_t size, size_t alignment);

#endif
