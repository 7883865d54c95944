/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How the guards' pool is divided into rows, each with slots of one size. A slot is a page that
 * stays closed and then the room for a block; one more closed page ends the row.
 *
 * A fixed pool has few slots, and closes pages by protection. A growing pool has addresses for
 * more blocks than memory could hold, and needs the kernel's markers (sample/pages.h).
 */
#ifndef TC_SAMPLE_LAYOUT_H
#define TC_SAMPLE_LAYOUT_H

#include "sys/memory.h"

/* With pages of 4 KiB, doubling reaches 4 GiB in this many. */
#define TC_MOST_ROWS 21

enum tc_guard_pool_kind {
    TC_GUARD_POOL_GROWING,
    TC_GUARD_POOL_FIXED_BY_OPTIONS,
    TC_GUARD_POOL_FIXED_BY_KERNEL, /* it has no markers */
    TC_GUARD_POOL_FIXED_BY_LIMITS, /* on address space or overcommit */
};

struct tc_row_shape {
    size_t room, count;
    size_t kept_freed; /* new slots are preferred until more than this many hold freed blocks */
};

struct tc_layout {
    enum tc_guard_pool_kind kind;
    char *start;
    size_t size;
    size_t rows;
    struct tc_row_shape shapes[TC_MOST_ROWS]; /* by rising room */
};

TC_INLINE size_t tc_row_pitch(const struct tc_row_shape *shape)
{
    return tc_page_size + shape->room;
}

/* The bytes from the start of a row to the end of the closed page after this many slots. */
TC_INLINE size_t tc_row_extent(const struct tc_row_shape *shape, size_t slots)
{
    return slots * tc_row_pitch(shape) + tc_page_size;
}

/* Chooses the layout that guard=`rate` and the system allow, and reserves its addresses. */
bool tc_layout_reserve(struct tc_layout *layout, size_t rate);

#endif
