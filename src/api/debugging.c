/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debug mode's functions in <tcalloc.h>, and its checks at exit. */
#include "api/load.h"
#include "api/mode.h"
#include "api/startup.h"
#include "block/find.h"
#include "block/whole.h"
#include "debug/blocks.h"
#include "leak/leaks.h"
#include "sys/log.h"
#include "trace/report.h"
#include "trace/walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void tc_debugging_start(void)
{
    tc_log_keep_stderr();
    tc_unwind_prepare();
    tc_walk_forget();
}

TC_EXPORT void tcalloc_debug_begin(void)
{
    tc_start();
    if (!tc_debug_is_on())
        tc_debugging_start();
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

TC_EXPORT size_t tcalloc_check_leaks(void)
{
    tc_start();
    if (tc_debug_blocks_exist() || tc_debug_is_on())
        return tc_leaks_check(false);
    tc_log("tcalloc_check_leaks(): debug mode is off; set TCALLOC_OPTIONS=debug=1");
    return TC_LEAKS_UNKNOWN;
}

TC_EXPORT int tcalloc_expect_leak(const void *p)
{
    struct tc_block block;
    tc_block_locate(p, &block);
    return block.kind == TC_DEBUG && block.state == TC_BLOCK_LIVE && tc_debug_expect_leak(&block);
}

static void check_at_exit(int status, void *unused)
{
    (void)unused;
    tc_validate_blocks(NULL);
    if (!tc_load(&tc_options.leaks) || !tc_leaks_check(true) ||
        !tc_load(&tc_options.leak_exit_code) || status)
        return;
#ifdef __GLIBC__
    /* exit would flush after us. Unlike fflush, this waits for no thread that holds a stream. */
    fcloseall();
#else
    fflush(NULL);
#endif
    _exit((int)tc_load(&tc_options.leak_exit_code));
}

void tc_debugging_at_exit(void)
{
#ifdef HAVE_ON_EXIT
    tc_self.inside++;
    bool added = on_exit(check_at_exit, NULL) == 0;
    tc_self.inside--;
    if (added)
        return;
#endif
    check_at_exit(0, NULL);
}
