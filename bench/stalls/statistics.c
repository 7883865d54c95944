/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How long a thread is held up while another prints the statistics of a large heap as JSON.
 *
 * A thread that waits for a lock uses no CPU time. So a call that went to sleep is also charged
 * the CPU time that the printing thread used meanwhile. */
#include "stalls/stalls.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <tcalloc.h>
#include <unistd.h>

#define HEAP_BYTES (3072 * MIB)
#define REPORTS 10
#define PAUSE_MICROSECONDS 50000
/* More than a thread's cache holds, so that the calls need the heap's locks. */
#define BATCH 512

/* Whichever of these the preloaded allocator has. The second is jemalloc's. */
#pragma weak tcalloc_print_stats
__attribute__((weak)) void malloc_stats_print(void (*write)(void *, const char *), void *stream,
                                              const char *options);

typedef struct {
    double own_ms, printer_ms;
    long sleeps;
} moment;

static size_table sizes;
static clockid_t printer_clock;
static atomic_bool counting, finished;
static double longest;

static moment now(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (moment){cpu_ms(CLOCK_THREAD_CPUTIME_ID), cpu_ms(printer_clock), usage.ru_nvcsw};
}

static void charge_since(moment start)
{
    moment end = now();
    double ms = end.own_ms - start.own_ms;
    /* The larger and not the sum, since a call that spins runs beside the printer. */
    if (end.sleeps != start.sleeps)
        ms = fmax(ms, end.printer_ms - start.printer_ms);
    if (counting)
        longest = fmax(longest, ms);
}

static void *allocate_until_finished(void *unused)
{
    void *blocks[BATCH];
    while (!finished) {
        for (size_t i = 0; i < BATCH; i++) {
            moment start = now();
            blocks[i] = malloc(size_at(&sizes, i));
            charge_since(start);
            touch_ends(blocks[i], size_at(&sizes, i), i);
        }
        for (size_t i = 0; i < BATCH; i++) {
            moment start = now();
            free(blocks[i]);
            charge_since(start);
        }
    }
    return unused;
}

static void write_to(void *stream, const char *text)
{
    fputs(text, stream);
}

static void print_json(FILE *stream)
{
    if (tcalloc_print_stats == NULL)
        malloc_stats_print(write_to, stream, "J");
    else if (tcalloc_print_stats(stream, TCALLOC_JSON) != 0)
        die("cannot print the statistics");
}

outcome case_statistics(size_t scale)
{
    if (tcalloc_print_stats == NULL && malloc_stats_print == NULL)
        return plain_outcome(NAN, 0);
    FILE *stream = fopen("/dev/null", "w");
    if (stream == NULL || pthread_getcpuclockid(pthread_self(), &printer_clock) != 0)
        die("cannot open /dev/null, or find this thread's clock");
    fill_sizes(&sizes, LOG_UNIFORM, 64, 64 * KIB);
    /* The blocks stay until exit. NOLINTNEXTLINE(clang-analyzer-unix.Malloc) */
    for (size_t i = 0, live = 0; live < HEAP_BYTES * scale; live += size_at(&sizes, i++))
        touch_pages(malloc(size_at(&sizes, i)), size_at(&sizes, i), i);

    pthread_t other = start_thread(allocate_until_finished, NULL, -1);
    for (int i = 0; i < REPORTS; i++) {
        /* The first pause lets the other thread's heap grow before anything counts. */
        usleep(PAUSE_MICROSECONDS);
        counting = true;
        print_json(stream);
    }
    usleep(PAUSE_MICROSECONDS);
    finished = true;
    pthread_join(other, NULL);
    fclose(stream);
    return plain_outcome(longest, to_mib(HEAP_BYTES * scale));
}
