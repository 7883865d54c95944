/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that these scenarios find in the preloaded library, and one figure from them. */
#ifndef TEST_RECAST_WEAK_H
#define TEST_RECAST_WEAK_H

#include "support/allocator.h"
#include "support/check.h"

#if !defined(TC_PREFIXED) || !TC_PREFIXED
#pragma weak tcalloc_check_leaks
#pragma weak tcalloc_debug_begin
#pragma weak tcalloc_get_classes
#pragma weak tcalloc_get_footprint
#pragma weak tcalloc_get_stats
#pragma weak tcalloc_heap_walk
#pragma weak tcalloc_remaining_bytes
#pragma weak tcalloc_set_report_handler
#endif

/* The row that counts blocks of this size. Asking makes no call that could refill a cache. */
static inline struct tcalloc_class_stats class_of_size(size_t size)
{
    struct tcalloc_class_stats rows[128];
    size_t count = tcalloc_get_classes(rows, COUNT_OF(rows), sizeof *rows);
    size_t row = 0;

    CHECK_AT_MOST(count, COUNT_OF(rows));
    while (rows[row].size < size)
        CHECK(++row < count);
    return rows[row];
}

#endif
