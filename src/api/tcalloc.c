/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of <tcalloc.h>. */
#include "api/startup.h"
#include "debug/debug.h"
#include "debug/report.h"
#include "heap/heap.h"
#include "sys/log.h"

TC_EXPORT const char *tcalloc_version(void)
{
    return PACKAGE_VERSION;
}

TC_EXPORT void tcalloc_thread_flush(void)
{
    struct tc_cache *cache = tc_thread_cache();
    if (cache)
        tc_cache_flush(cache);
}

TC_EXPORT tcalloc_limit_handler tcalloc_set_limit_handler(tcalloc_limit_handler handler)
{
    return tc_heap_set_limit_handler(handler);
}

TC_EXPORT void tcalloc_check_heap(void)
{
    tc_start();
    tc_debug_check("tcalloc_check_heap");
    tc_heap_audit();
}

TC_EXPORT void tcalloc_debug_begin(void)
{
    tc_start();
    if (!tc_debug_is_on())
        tc_debug_prepare();
    tc_atomic_add(&tc_debug_nesting, 1);
    tc_apply_options();
}

TC_EXPORT void tcalloc_debug_end(void)
{
    tc_start();
    size_t nesting = tc_load(&tc_debug_nesting);
    while (nesting && !tc_compare_swap(&tc_debug_nesting, &nesting, nesting - 1))
        continue;
    if (!nesting)
        tc_log("tcalloc_debug_end(): no tcalloc_debug_begin() is open; the call is ignored");
    tc_apply_options();
}

TC_EXPORT tcalloc_report_handler tcalloc_set_report_handler(tcalloc_report_handler handler)
{
    return tc_report_set_handler(handler);
}
