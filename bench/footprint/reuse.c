/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The opposite fault: a program that reuses its memory in rounds must not fault it in each time.
 * The value is the share of the bytes written, after the first rounds, that had to be faulted in.
 */
#include "footprint/footprint.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define SETTLING_ROUNDS 4
#define MEASURED_ROUNDS 8

typedef struct {
    double written_mib;
    /* One fault can bring in a huge page, so the count of faults alone would hide the cost. */
    double rss_growth_mib;
} tally;

static size_t block_count;
static void **blocks;

static double page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_minflt + usage.ru_majflt);
}

static outcome measure_rounds(void (*round)(tally *), double live_mib)
{
    tally total = {0};
    for (int i = 0; i < SETTLING_ROUNDS; i++)
        round(&total);
    total = (tally){0};
    double before = page_faults();
    for (int i = 0; i < MEASURED_ROUNDS; i++)
        round(&total);
    double faults = page_faults() - before;
    double faulted_mib = fmax(faults * to_mib((size_t)getpagesize()), total.rss_growth_mib);
    printf("faults_per_round=%.0f\n", faults / MEASURED_ROUNDS);
    return plain_outcome(100 * faulted_mib / total.written_mib, live_mib);
}

static void replace_buffers(tally *total)
{
    static uint64_t random = 1;
    for (size_t i = 0; i < block_count; i++) {
        size_t slot = random_below(&random, block_count);
        size_t size = 5 * MIB + random_below(&random, 20 * MIB + 1);
        free(blocks[slot]);
        blocks[slot] = checked(malloc(size));
        double before = rss_mib();
        memset(blocks[slot], 0x5a, size);
        total->rss_growth_mib += fmax(0, rss_mib() - before);
        total->written_mib += to_mib(size);
    }
}

outcome case_reuse_buffers(size_t scale)
{
    block_count = 20 * scale;
    blocks = hold(block_count, 15 * MIB);
    return measure_rounds(replace_buffers, to_mib(block_count * 15 * MIB));
}

/* The same sizes each round, from 32 to 480 B with a mean of 256. */
static void build_and_drop(tally *total)
{
    uint64_t random = random_seed(0);
    double before = rss_mib();
    for (size_t i = 0; i < block_count; i++)
        blocks[i] = written(32 + random_below(&random, 449));
    total->rss_growth_mib += fmax(0, rss_mib() - before);
    total->written_mib += to_mib(block_count * 256);
    for (size_t i = 0; i < block_count; i++)
        free(blocks[i]);
}

outcome case_reuse_structure(size_t scale)
{
    block_count = 100 * MIB / 256 * scale;
    blocks = checked(malloc(block_count * sizeof *blocks));
    return measure_rounds(build_and_drop, to_mib(block_count * 256));
}
