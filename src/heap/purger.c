/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The purge thread. */
#include "heap/purger.h"

#include "cache/threads.h"
#include "heap/upkeep.h"
#include "sys/futex.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/spawn.h"

#include <limits.h>
#include <sys/prctl.h>

/* A thread works until this changes, so nobody has to know whether one is running, or wait. */
static uint32_t generation;
void (*tc_purger_errand)(void);

static void *run(void *argument)
{
    uint32_t own = (uint32_t)(uintptr_t)argument;
    tc_syscall3(SYS_prctl, PR_SET_NAME, (long)"tcalloc-purge", 0);
    /* A program whose main thread calls pthread_exit ends when its last thread does. */
    while (tc_load(&generation) == own && tc_load(&tc_cache_count) > (tc_thread_cache() != NULL)) {
        tc_futex_wait_ms(&generation, own, (unsigned)tc_upkeep_round_ms());
        tc_upkeep_finish();
        if (tc_load(&tc_purger_errand))
            tc_purger_errand();
    }
    return NULL;
}

void tc_purger_wake(void)
{
    tc_futex_wake(&generation, INT_MAX);
}

int tc_purger_renew(void)
{
    /* Ordered, so that the last of several callers sees the option as all have left it. */
    uint32_t own = __atomic_add_fetch(&generation, 1, __ATOMIC_SEQ_CST);
    tc_purger_wake();
    if (!tc_load_ordered(&tc_options.purge_thread))
        return 0;
    /* The new thread ends once no other has a cache. */
    if (!tc_thread_cache())
        tc_thread_start();
    return tc_spawn(run, (void *)(uintptr_t)own);
}

TC_COLD void tc_purger_start(void)
{
    int error = tc_load(&tc_options.purge_thread) ? tc_purger_renew() : 0;
    if (error) {
        tc_log("purge_thread: cannot start the thread (errno %d); going on without it", error);
        tc_store(&tc_options.purge_thread, false);
    }
}
