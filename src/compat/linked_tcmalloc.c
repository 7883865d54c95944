/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A libtcmalloc.so that the program is still linked with sets its heap up by calling tc_malloc.
 * That is ours, so its heap is never set up. Some of its own functions would crash on that heap if
 * a variable asks for their work. It calls them by name, so these take their place.
 */
#include "api/startup.h"
#include "compat/export.h"
#include "stats/figures.h"
#include "sys/log.h"
#include "sys/options.h"

const char tc_anchor_linked_tcmalloc;

TC_COMPAT void tcmalloc_at_exit(void *guard) __asm__("_ZN13TCMallocGuardD1Ev");
TC_COMPAT void
prepare_heap_checker(void) __asm__("_ZN15HeapLeakChecker24BeforeConstructorsLockedEv");
TC_COMPAT void start_heap_checker(void) __asm__("_Z33HeapLeakChecker_InternalInitStartv");

/* The library has several objects with this destructor. */
void tcmalloc_at_exit(TC_UNUSED void *guard)
{
    static bool printed;
    if (!tc_environment("MALLOCSTATS") || tc_exchange(&printed, true))
        return;
    tc_start();
    tc_figures_print(&(struct tc_text){.sink = tc_log_sink}, TCALLOC_TEXT);
}

/* Without this step the checker stays off, and the program's calls to it do nothing. */
void prepare_heap_checker(void)
{
}

void start_heap_checker(void)
{
    const char *mode = tc_environment("HEAPCHECK");
    if (mode && *mode)
        tc_log("HEAPCHECK: gperftools' checker cannot see this heap; use TCALLOC_OPTIONS=leaks=1");
}
