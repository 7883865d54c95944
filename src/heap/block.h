/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The description of a block of any kind, and what the heap alone can tell of one.
 * block/find.h adds what the diagnostic layers know; all but those layers go through it.
 *
 *   base <= start      start + size <= base + room
 */
#ifndef TC_HEAP_BLOCK_H
#define TC_HEAP_BLOCK_H

#include "arena/slab.h"

enum tc_block_state {
    TC_BLOCK_LIVE,
    TC_BLOCK_FREED,
    /* The rest say why there is no block at an address. */
    TC_BLOCK_UNUSED,   /* it is ours, but in no block that was ever handed out */
    TC_BLOCK_RELEASED, /* the heap once had a block or a slab there */
    TC_BLOCK_FOREIGN,
};

struct tc_block {
    char *start; /* the program's pointer */
    size_t size; /* as malloc_usable_size gives it */
    char *base;  /* the memory that is set aside for it */
    size_t room;
    enum tc_block_state state;
    enum tc_block_kind kind;
    size_t cls;           /* TC_NO_CLASS unless it is in a slab */
    struct tc_span *span; /* of a medium or huge block */
    union {
        uint64_t key;              /* of a small ordinary block, for its mark */
        struct tc_record *record;  /* of a debug block */
        struct tc_slot *slot;      /* of a guarded block */
        struct tc_user_slab *slab; /* of a small block in a user heap */
    };
    uint64_t status; /* of a debug block: its record's first word, as it was read */
};

#define TC_NO_CLASS TC_CLASSES

TC_INLINE bool tc_block_exists(const struct tc_block *block)
{
    return block->state <= TC_BLOCK_FREED;
}

TC_INLINE bool tc_block_is_small(const struct tc_block *block)
{
    return block->cls != TC_NO_CLASS;
}

TC_INLINE bool tc_block_is_huge(const struct tc_block *block)
{
    return block->span && tc_span_state(block->span) == TC_SPAN_HUGE;
}

typedef void tc_block_visitor(struct tc_block *block, void *context);

/*
 * Describes the heap's memory around any address, as an ordinary block. It takes no lock and
 * reads only records, so a small block in a cache still counts as live; its mark tells.
 */
void tc_heap_locate(const void *p, struct tc_block *block);

/* Visits, in address order, the blocks that tc_heap_locate calls live. It needs every lock. */
void tc_heap_walk(tc_block_visitor *visit, void *context);

#endif
