/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls that may be made to do the allocator's upkeep. */
#include "stalls/stalls.h"

#include <stdlib.h>
#include <unistd.h>

/* Long enough for memory that was freed to become due for purging. */
#define LOOP_SECONDS 4
#define REPLACEMENTS 500000
/* Long enough for a virtual machine to hand what earlier processes freed to its host. */
#define COOLING_SECONDS 10

static uint64_t random_state = 1;

static void *timed_malloc(size_t size, double *ms)
{
    double start = cpu_ms(CLOCK_THREAD_CPUTIME_ID);
    void *block = malloc(size);
    *ms = cpu_ms(CLOCK_THREAD_CPUTIME_ID) - start;
    return touch_pages(block, size, size);
}

static double timed_free(void *block)
{
    double start = cpu_ms(CLOCK_THREAD_CPUTIME_ID);
    free(block);
    return cpu_ms(CLOCK_THREAD_CPUTIME_ID) - start;
}

static size_t draw(size_t min, size_t max)
{
    return min + random_below(&random_state, max - min + 1);
}

static void **hold_range(size_t count, size_t min, size_t max)
{
    void **blocks = map_records(count, sizeof *blocks);
    for (size_t i = 0; i < count; i++) {
        size_t size = draw(min, max);
        blocks[i] = touch_pages(malloc(size), size, i);
    }
    return blocks;
}

/* The longest call from the first free on. */
static outcome free_then_loop(size_t count, size_t min, size_t max, size_t freed_percent)
{
    void **blocks = hold_range(count, min, max);
    size_t kept = count - count * freed_percent / 100;
    double longest = 0;
    while (count > kept) {
        void **victim = &blocks[random_below(&random_state, count)];
        longest = fmax(longest, timed_free(*victim));
        *victim = blocks[--count];
    }
    double end = seconds_on(CLOCK_MONOTONIC) + LOOP_SECONDS;
    while (seconds_on(CLOCK_MONOTONIC) < end) {
        double ms;
        void *block = timed_malloc(64, &ms);
        longest = fmax(longest, fmax(ms, timed_free(block)));
    }
    return plain_outcome(longest, to_mib(kept * (min + max) / 2));
}

outcome case_purge_medium(size_t scale)
{
    return free_then_loop(50000 * scale, 20 * KIB, 100 * KIB, 18);
}

outcome case_purge_small(size_t scale)
{
    return free_then_loop(300000 * scale, 4 * KIB, 8 * KIB, 85);
}

static int longest_first(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

/* The slots start empty, so the calls that grow the heap count too. Those can be thirty times as
 * quick on pages that were in use a moment ago, so the case first waits for such pages to go. */
outcome case_replace(size_t scale)
{
    size_t count = 20000 * scale;
    size_t calls = 0;
    void **blocks = map_records(count, sizeof *blocks);
    double *times = map_records(2 * REPLACEMENTS, sizeof *times);
    sleep(COOLING_SECONDS);
    leave_out(COOLING_SECONDS);
    for (size_t i = 0; i < REPLACEMENTS; i++) {
        void **slot = &blocks[random_below(&random_state, count)];
        times[calls++] = timed_free(*slot);
        *slot = timed_malloc(draw(16, 64 * KIB), &times[calls++]);
    }
    qsort(times, calls, sizeof *times, longest_first);
    return plain_outcome(times[calls / 10000], to_mib(count * 32 * KIB));
}
