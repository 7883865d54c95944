/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The heap as a whole: setting it up and locking it. */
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

void tc_heap_lock_step(enum tc_lock_step step)
{
    if (step == TC_UNLOCK_ALL)
        tc_holds_every_lock = false;
    tc_threads_lock_step(step);
    tc_arenas_lock_step(step);
    tc_holds_every_lock = step == TC_LOCK_ALL;
}
