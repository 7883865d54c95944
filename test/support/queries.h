/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that ask about the heap. They are weak, and found when the library is preloaded. */
#ifndef TEST_SUPPORT_QUERIES_H
#define TEST_SUPPORT_QUERIES_H

#include "support/scenario.h"

#pragma weak tcalloc_debug_begin
#pragma weak tcalloc_debug_end
#pragma weak tcalloc_get_arenas
#pragma weak tcalloc_get_classes
#pragma weak tcalloc_get_footprint
#pragma weak tcalloc_get_stats
#pragma weak tcalloc_heap_walk
#pragma weak tcalloc_heap_walk_between
#pragma weak tcalloc_print_stats
#pragma weak tcalloc_remaining_bytes
#pragma weak tcalloc_report_between
#pragma weak tcalloc_serial_now
#pragma weak tcalloc_set_report_handler

static inline struct tcalloc_stats stats_now(void)
{
    struct tcalloc_stats stats;
    CHECK(tcalloc_get_stats(&stats, sizeof stats) == sizeof stats);
    return stats;
}

#endif
