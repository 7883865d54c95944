/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The purge thread. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "options/options.h"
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

static void *fork_before_allocating(void *unused)
{
    char path[64];
    pid_t child = fork_child();

    if (child == 0) {
        /* Time for the purge thread to end, if it takes the child to have no other thread. */
        usleep(2 * POLL_MICROSECONDS);
        CHECK(other_threads(path) == 1);
        _exit(0);
    }
    await_child(child);
    return unused;
}

SCENARIO(forks_from_a_new_thread)
{
    run_in_thread(fork_before_allocating, NULL);
}

/* So many that glibc would unmap some of their stacks, and not keep all for reuse. */
enum { OWNERS = 12, OWNED_BYTES = 16 * KIB, RESTARTS = 40, GENERATIONS = 10 };

static char *owned[OWNERS];
static pthread_barrier_t owners_meet;

static void *keep_data_on_stack(void *place)
{
    char data[OWNED_BYTES];

    *(char **)place = memset(data, 'x', sizeof data);
    pthread_barrier_wait(&owners_meet);
    pthread_barrier_wait(&owners_meet);
    *(char **)place = NULL;
    return NULL;
}

static size_t mapped_bytes(void)
{
    return proc_number("/proc/self/status", "VmSize", 10) * KIB;
}

static void restart_purge_thread(int times)
{
    for (int i = 0; i < times; i++) {
        set_option("purge_thread=0");
        await_threads(1);
        set_option("purge_thread=1");
    }
}

SCENARIO(child_reads_the_stacks_of_lost_threads)
{
    pthread_t owners[OWNERS];

    CHECK(pthread_barrier_init(&owners_meet, NULL, OWNERS + 1) == 0);
    for (size_t i = 0; i < OWNERS; i++)
        owners[i] = start_thread(keep_data_on_stack, &owned[i]);
    pthread_barrier_wait(&owners_meet);
    pid_t child = fork_child();
    if (child == 0) {
        restart_purge_thread(3);
        /* A grandchild must not wait for a thread that ended in its parent. */
        if ((child = fork_child()) != 0)
            await_child(child);
        restart_purge_thread(3);
        size_t mapped = mapped_bytes();
        restart_purge_thread(RESTARTS);
        CHECK_AT_MOST(mapped_bytes(), mapped + MIB);
        for (size_t i = 0; i < OWNERS; i++)
            CHECK(is_filled(owned[i], OWNED_BYTES, 'x'));
        _exit(0);
    }
    await_child(child);
    pthread_barrier_wait(&owners_meet);
    for (size_t i = 0; i < OWNERS; i++)
        join_thread(owners[i]);
}

/* The last child leaves by exit, so that a leak check can run in it. */
SCENARIO(generations_of_children_map_no_more)
{
    size_t mapped = 0;

    for (int generation = 0; generation < GENERATIONS; generation++) {
        pid_t child = fork_child();

        if (child != 0) {
            await_child(child);
            _exit(0);
        }
        if (generation == 0)
            mapped = mapped_bytes();
    }
    CHECK_AT_MOST(mapped_bytes(), mapped + MIB);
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
