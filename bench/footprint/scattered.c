/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Heaps in many pieces: how many of the process's mappings they take, and what a request that
 * cannot be met does to them. The blocks stay until the process exits. */
#include "common/mappings.h"
#include "footprint/footprint.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IMPOSSIBLE_BYTES ((size_t)1 << 46)
#define REFUSALS 20
/* Barely used blocks that were all put on huge pages would take 68 GiB. */
#define MOST_RSS_MIB 5000
#define BLOCKS_BETWEEN_CHECKS 1000

static atomic_size_t forks;
static atomic_bool blocks_made;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Make the blocks, write the start of each, and free every other one. Returns the MiB left. */
static double leave_gaps(size_t count, size_t size, size_t used, size_t scale)
{
    void **blocks = map_records(count, sizeof *blocks);
    for (size_t i = 0; i < count; i++) {
        blocks[i] = memset(checked(malloc(size)), 0x5a, used);
        if (i % BLOCKS_BETWEEN_CHECKS == 0 && rss_mib() > (double)(MOST_RSS_MIB * scale))
            die("%zu blocks take %.0f MiB; giving up", i, rss_mib());
    }
    for (size_t i = 0; i < count; i += 2)
        free(blocks[i]);
    return to_mib(count / 2 * used);
}

/* An allocator that reserves without committing may grant it. */
static bool is_refused(void)
{
    void *block = malloc(IMPOSSIBLE_BYTES);
    bool refused = block == NULL;
    free(block);
    return refused;
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* Prints the count at once, and then ends the program unless it can still allocate and start a
 * thread. */
static double count_and_go_on(void)
{
    size_t count = mapping_count();
    dprintf(STDOUT_FILENO, "mappings=%zu\n", count);
    for (size_t size = 16; size <= 64 * MIB; size *= 4)
        touch_ends(malloc(size), size, 1);
    pthread_join(start_thread(do_nothing, NULL, -1), NULL);
    return (double)count;
}

outcome case_refusal_mappings(size_t scale)
{
    double live_mib = leave_gaps(140000, 512 * KIB, 1, scale);
    double before = (double)mapping_count();
    bool refused = is_refused();
    double after = count_and_go_on();
    return plain_outcome(refused ? after - before : NAN, live_mib);
}

outcome case_threshold_mappings(size_t scale)
{
    mallopt(M_MMAP_THRESHOLD, 32 * KIB);
    double live_mib = leave_gaps(140000, 32 * KIB, 1, scale);
    return plain_outcome(count_and_go_on(), live_mib);
}

outcome case_hole_mappings(size_t scale)
{
    double live_mib = leave_gaps(1000, 4 * MIB, 4 * MIB, scale);
    return plain_outcome(count_and_go_on(), live_mib);
}

outcome case_refusal_time(size_t scale)
{
    double live_mib = leave_gaps(200000 * scale, 20000, 20000, scale);
    double longest = 0;
    for (int i = 0; i < REFUSALS; i++) {
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        if (!is_refused())
            return plain_outcome(NAN, live_mib);
        longest = fmax(longest, seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);
    }
    return plain_outcome(1000 * longest, live_mib);
}

static void *keep_forking(void *unused)
{
    while (!blocks_made) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        if (child < 0)
            die("cannot fork: %s", strerror(errno));
        forks++;
        waitpid(child, NULL, 0);
    }
    return unused;
}

outcome case_fork_mappings(size_t scale)
{
    uint64_t random = random_seed(0);
    size_t live = 0;
    pthread_t forker = start_thread(keep_forking, NULL, cpu_for(1));
    (void)scale;
    pin_this_thread(cpu_for(0));
    while (forks == 0)
        usleep(100);
    for (size_t i = 0; i < 60000; i++) {
        size_t size = 17000 + random_below(&random, 47001);
        written(size);
        live += size;
    }
    blocks_made = true;
    pthread_join(forker, NULL);
    printf("forks=%zu\n", atomic_load(&forks));
    return plain_outcome(count_and_go_on(), to_mib(live));
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
