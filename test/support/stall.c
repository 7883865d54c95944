/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A timer for each thread, whose signal handler sleeps. */
#include "support/stall.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "support/check.h"
#include "support/random.h"

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum { STALL_NANOSECONDS = 200 * 1000, MOST_NANOSECONDS_AHEAD = 100 * 1000 };

static _Thread_local timer_t timer;
static _Thread_local volatile sig_atomic_t is_set;

static void stall(int number)
{
    int saved_errno = errno;

    (void)number;
    nanosleep(&(struct timespec){.tv_nsec = STALL_NANOSECONDS}, NULL);
    is_set = 0;
    errno = saved_errno;
}

void stalls_begin(void)
{
    struct sigaction action = {.sa_handler = stall, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};

    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
}

void stalls_end(void)
{
    CHECK(timer_delete(timer) == 0);
}

void stall_soon(uint64_t *random)
{
    struct itimerspec when = {.it_value.tv_nsec =
                                  1 + (long)random_below(random, MOST_NANOSECONDS_AHEAD)};

    if (is_set)
        return;
    is_set = 1;
    CHECK(timer_settime(timer, 0, &when, NULL) == 0);
}
