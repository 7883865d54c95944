/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The purge thread. */
#include "heap/purger.h"

#include "cache/threads.h"
#include "heap/upkeep.h"
#include "sys/futex.h"
#include "sys/log.h"
#include "sys/options.h"

#include <signal.h>
#include <sys/prctl.h>

static void *run(void *unused)
{
    tc_syscall3(SYS_prctl, PR_SET_NAME, (long)"tcalloc-purge", 0);
    /* A program whose main thread calls pthread_exit ends when its last thread does. */
    while (tc_threads_with_caches()) {
        tc_sleep_ms(tc_upkeep_round_ms());
        tc_upkeep_finish();
    }
    return unused;
}

void tc_purger_start(void)
{
    if (!tc_options.purge_thread)
        return;
    sigset_t all;
    sigset_t saved;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int error = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (error)
        tc_log("purge_thread: cannot start the thread (errno %d); going on without it", error);
    else
        pthread_detach(thread);
}
