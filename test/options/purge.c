/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The purge thread, tcalloc_thread_flush, the cache budget and huge pages. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/scenario.h"

enum { POLL_MICROSECONDS = 100 * 1000, POLLS = 600, PARKED_THREADS = 32 };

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
    work_in_rounds();
    CHECK_AT_MOST(32 * MIB, resident_bytes());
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

static pthread_barrier_t parked;
static bool flush_first;

static void *fill_cache_and_park(void *unused)
{
    for (size_t size = 256; size <= 8 * KIB; size *= 2)
        for (int round = 0; round < 20; round++)
            chain_free(chain_allocate(size, 128 * KIB));
    if (flush_first)
        tcalloc_thread_flush();
    pthread_barrier_wait(&parked);
    pause();
    return unused;
}

/* Prints the KiB that a trim cannot take from sleeping threads. Argument: "flush" or "keep". */
SCENARIO(parked_caches)
{
    size_t before = resident_bytes();

    flush_first = strcmp(arguments[0], "flush") == 0;
    pthread_barrier_init(&parked, NULL, 2);
    for (int i = 0; i < PARKED_THREADS; i++) {
        start_thread(fill_cache_and_park, NULL);
        pthread_barrier_wait(&parked);
    }
    malloc_trim(0);
    printf("%zu\n", (resident_bytes() - before) / KIB);
}

SCENARIO(flush_is_harmless)
{
    tcalloc_thread_flush();
    void *block = filled_block(100, 3);
    tcalloc_thread_flush();
    tcalloc_thread_flush();
    chain_free(chain_allocate(100, MIB));
    CHECK(is_filled(block, 100, 3));
    tcalloc_check_heap();
}

static size_t huge_page_mib(void)
{
    return proc_number("/proc/self/smaps_rollup", "AnonHugePages", 10) / KIB;
}

static bool kernel_gives_huge_pages(size_t size)
{
    void *probe = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(probe != MAP_FAILED);
    madvise(probe, size, MADV_HUGEPAGE);
    memset(probe, 1, size);
    bool given = huge_page_mib() * MIB >= size * 3 / 4;
    munmap(probe, size);
    return given;
}

/* Prints how many MiB of a dense heap of 256 MiB lie in huge pages. */
SCENARIO(huge_pages)
{
    if (!kernel_gives_huge_pages(256 * MIB))
        skip_test("the kernel has no transparent huge pages to give");
    chain_allocate(KIB, 256 * MIB);
    printf("%zu\n", huge_page_mib());
}
