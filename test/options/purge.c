/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The purge thread. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "support/scenario.h"

enum { POLL_MICROSECONDS = 100 * 1000, POLLS = 600, ATTEMPTS = 10 };

/* Counts the threads besides the main one, and leaves the status file of one in `path`. */
static size_t other_threads(char path[static 64])
{
    DIR *tasks = opendir("/proc/self/task");
    size_t count = 0;

    CHECK(tasks != NULL);
    for (struct dirent *entry; (entry = readdir(tasks));) {
        long thread = strtol(entry->d_name, NULL, 10);

        if (thread != 0 && thread != getpid()) {
            snprintf(path, 64, "/proc/self/task/%ld/status", thread);
            count++;
        }
    }
    closedir(tasks);
    return count;
}

/* Reusing memory in rounds raises the cap on what the allocator keeps. */
static void work_in_rounds(void)
{
    for (int round = 0; round < 6; round++)
        chain_free(chain_allocate(64 * KIB, 64 * MIB));
}

static void work_then_idle(void)
{
    /* There must be something to give back, and a stalled process may have been purged already. */
    for (int attempt = 0; attempt == 0 || resident_bytes() < 32 * MIB; attempt++) {
        CHECK(attempt < ATTEMPTS);
        work_in_rounds();
    }
    for (int poll = 0; poll < POLLS && resident_bytes() > 16 * MIB; poll++)
        usleep(POLL_MICROSECONDS);
    CHECK_AT_MOST(resident_bytes(), 16 * MIB);
}

SCENARIO(has_no_thread)
{
    char path[64];

    work_in_rounds();
    CHECK(other_threads(path) == 0);
}

SCENARIO(idle_parent_and_child_shrink)
{
    work_in_rounds();
    pid_t child = fork_child();
    work_then_idle();
    if (child != 0)
        await_child(child);
}

SCENARIO(purge_thread_blocks_signals)
{
    char path[64];

    work_in_rounds();
    CHECK(other_threads(path) == 1);
    size_t blocked = proc_number(path, "SigBlk", 16);
    for (int number = 1; number <= SIGRTMAX; number++) {
        bool reserved =
            number == SIGKILL || number == SIGSTOP || (number > SIGSYS && number < SIGRTMIN);
        CHECK(reserved || (blocked >> (number - 1) & 1));
    }
    CHECK(!(proc_number("/proc/self/status", "SigBlk", 16) >> (SIGUSR1 - 1) & 1));
}

/* The process ends when its last thread does, and the purge thread must not be that one. */
SCENARIO(main_thread_exits)
{
    work_in_rounds();
    pthread_exit(NULL);
}
