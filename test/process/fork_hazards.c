/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Forks from awkward places. */
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "support/scenario.h"

enum { FORKS = 300 };

static volatile sig_atomic_t forks_made;

static void fork_and_wait(void)
{
    pid_t child = fork_child();

    if (child == 0)
        _exit(0);
    await_child(child);
}

static void fork_from_handler(int number)
{
    (void)number;
    fork_and_wait();
    forks_made++;
}

/* One signal at a time, or slow forks would leave the loop no turn. */
SCENARIO(fork_in_signal_handler)
{
    const struct itimerval soon = {.it_value = {.tv_usec = 200}};
    const struct sigaction action = {.sa_handler = fork_from_handler};

    CHECK(sigaction(SIGALRM, &action, NULL) == 0);
    for (int made = 0; made < FORKS; made++) {
        CHECK(setitimer(ITIMER_REAL, &soon, NULL) == 0);
        while (forks_made == made) {
            free(opaque(malloc(100)));
            free(opaque(malloc(MIB)));
            tcalloc_thread_flush();
        }
    }
    tcalloc_check_heap();
}

/* The link goes with the process's first thread. musl 1.2.3 cannot join that one in a child. */
static void *outlive(void *unused)
{
    while (access("/proc/self/exe", F_OK) == 0)
        usleep(1000);
    tcalloc_check_heap();
    _exit(0);
    return unused;
}

static void *fork_and_end(void *unused)
{
    free(opaque(malloc(100)));
    pid_t child = fork_child();
    if (child == 0)
        start_thread(outlive, NULL);
    else
        await_child(child);
    return unused;
}

/* A thread's end walks its list of robust mutexes, which only glibc empties in a child. */
SCENARIO(forking_thread_ends)
{
    run_in_thread(fork_and_end, NULL);
}
