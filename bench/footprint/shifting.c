/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* RSS over time. Threads keep a steady amount of memory live while its sizes drift up and down
 * through the tiers. Sets of blocks pass from thread to thread, and a few blocks outlive many
 * phases. */
#include "footprint/footprint.h"

#include <math.h>
#include <stdio.h>

#define THREADS 4
#define PHASES 120
#define SURVIVORS 512
#define SURVIVORS_PER_PHASE 32
#define SMALLEST 64

typedef struct {
    void *block;
    size_t size;
} entry;

typedef struct {
    entry *entries;
    size_t count, bytes;
    void *survivors[SURVIVORS];
    uint64_t random;
} block_set;

/* Each phase draws from one of these to twice as much. Ten phases make a cycle. */
static const size_t phase_sizes[] = {SMALLEST, 300,   1500, 6000, 40000,
                                     300000,   20000, 3000, 700,  150};
static block_set sets[THREADS];
static size_t set_bytes;
static memory_use series[PHASES];
static pthread_barrier_t phase_end;

static void evict(block_set *set)
{
    entry *victim = &set->entries[random_below(&set->random, set->count)];
    free(victim->block);
    set->bytes -= victim->size;
    *victim = set->entries[--set->count];
}

static void run_phase(block_set *set, size_t base)
{
    for (size_t made = 0; made < set_bytes;) {
        size_t size = base + random_below(&set->random, base);
        while (set->bytes + size > set_bytes)
            evict(set);
        set->entries[set->count++] = (entry){written(size), size};
        set->bytes += size;
        made += size;
    }
    for (size_t i = 0; i < SURVIVORS_PER_PHASE; i++) {
        void **slot = &set->survivors[random_below(&set->random, SURVIVORS)];
        free(*slot);
        *slot = written(base < 4 * KIB ? base : 4 * KIB);
    }
}

static void run_phases(size_t thread)
{
    for (size_t phase = 0; phase < PHASES; phase++) {
        run_phase(&sets[(thread + phase) % THREADS], phase_sizes[phase % LENGTH(phase_sizes)]);
        if (pthread_barrier_wait(&phase_end) != 0)
            series[phase] = weigh();
        pthread_barrier_wait(&phase_end);
    }
}

static memory_use quarter_peak(size_t quarter)
{
    memory_use peak = {NAN, NAN};
    for (size_t phase = quarter * PHASES / 4; phase < (quarter + 1) * PHASES / 4; phase++)
        peak = (memory_use){fmax(peak.rss, series[phase].rss), fmax(peak.held, series[phase].held)};
    return peak;
}

/* Returns the MiB that it keeps live. */
static double run_load(size_t scale)
{
    set_bytes = 16 * MIB * scale;
    for (size_t i = 0; i < THREADS; i++) {
        sets[i].entries = written(set_bytes / SMALLEST * sizeof(entry));
        sets[i].random = random_seed(i);
    }
    pthread_barrier_init(&phase_end, NULL, THREADS);
    run_and_park(THREADS, run_phases);
    return to_mib(THREADS * (set_bytes + set_bytes / SMALLEST * sizeof(entry)));
}

/* How far the last quarter's peak exceeds the second quarter's, in per cent: the first quarter is
 * left for settling. */
outcome case_shifting(size_t scale)
{
    double live_mib = run_load(scale);
    for (size_t phase = 0; phase < PHASES; phase++)
        printf("%s%.1f", phase == 0 ? "series_mib=" : ",",
               fmax(series[phase].rss, series[phase].held));
    putchar('\n');
    memory_use early = quarter_peak(1);
    memory_use late = quarter_peak(3);
    return (outcome){100 * (late.rss / early.rss - 1), 100 * (late.held / early.held - 1),
                     live_mib};
}

outcome case_shifting_peak(size_t scale)
{
    double live_mib = run_load(scale);
    return memory_outcome(weigh_peak(), live_mib);
}
