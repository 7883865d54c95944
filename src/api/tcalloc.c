/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of <tcalloc.h>. */
#include "api/startup.h"
#include "block/whole.h"
#include "heap/heap.h"
#include "heap/upkeep.h"

TC_EXPORT const char *tcalloc_version(void)
{
    return PACKAGE_VERSION;
}

TC_EXPORT void tcalloc_thread_flush(void)
{
    struct tc_cache *cache = tc_thread_cache();
    if (cache && tc_gate_try()) {
        tc_cache_flush(cache);
        tc_upkeep_review(SIZE_MAX);
        tc_gate_leave();
    }
}

TC_EXPORT tcalloc_limit_handler tcalloc_set_limit_handler(tcalloc_limit_handler handler)
{
    return tc_heap_set_limit_handler(handler);
}

TC_EXPORT void tcalloc_check_heap(void)
{
    tc_start();
    tc_check_heap();
}
