/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Setting the heap up. */
#include "heap/heap.h"

#include "cache/threads.h"
#include "sys/clock.h"
#include "sys/memory.h"

void tc_heap_init(void)
{
    tc_memory_init();
    tc_tables_init();
    tc_clock_init();
    tc_classes_init();
    tc_arenas_init();
    tc_threads_init();
}
