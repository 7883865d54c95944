/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* "changing N" runs workload N, from 1 to 8, of Rumble, Kejriwal and Ousterhout (FAST 2014,
 * table 1): fill the heap at one range of sizes, free a share, and fill it at another. */
#include "loads/gauge.h"

#include <stdlib.h>

#define MOST_LIVE (60 * MIB)
/* Each range of sizes allocates this many times the most that may be live. */
#define TURNOVER 5
#define SAMPLES_PER_TURN 4
#define SMALLEST 50

typedef struct {
    size_t min, max;
} range;

typedef struct {
    range first;
    size_t freed_percent;
    range second;
} workload;

typedef struct {
    unsigned char *block;
    size_t size;
} entry;

static const workload workloads[] = {
    {{100, 100}, 0, {0, 0}},          {{100, 100}, 0, {130, 130}},
    {{100, 100}, 90, {130, 130}},     {{100, 150}, 0, {200, 250}},
    {{100, 150}, 90, {200, 250}},     {{100, 200}, 50, {1000, 2000}},
    {{1000, 2000}, 90, {1500, 2500}}, {{SMALLEST, 150}, 90, {5000, 15000}},
};

static entry *entries;
static size_t count;
static gauge meter;
static uint64_t random_state = 1;

static void free_at_random(void)
{
    entry *victim = &entries[random_below(&random_state, count)];
    meter.checksum = meter.checksum * 31 + victim->block[0];
    meter.live -= victim->size;
    free(victim->block);
    *victim = entries[--count];
}

static void allocate(range sizes, size_t bytes)
{
    for (size_t made = 0; made < bytes;) {
        size_t size = sizes.min + random_below(&random_state, sizes.max - sizes.min + 1);
        while (meter.live + size > MOST_LIVE)
            free_at_random();
        entries[count++] = (entry){touch_pages(malloc(size), size, made), size};
        gauge_add(&meter, size);
        made += size;
    }
}

static void run_range(range sizes, size_t freed_percent)
{
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t kept = count - count * freed_percent / 100; count > kept;)
        free_at_random();
    for (int i = 0; i < TURNOVER * SAMPLES_PER_TURN; i++) {
        allocate(sizes, MOST_LIVE / SAMPLES_PER_TURN);
        meter.cpu_seconds += seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
        gauge_sample(&meter);
        start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    }
}

int main(int argc, char **argv)
{
    char **words = gauge_options(argv);
    size_t number = argv + argc - words == 1 ? parse_count(words[0]) : 0;
    if (number < 1 || number > LENGTH(workloads))
        die("usage: changing [--rss-only] N, where N is from 1 to %zu", LENGTH(workloads));
    const workload *chosen = &workloads[number - 1];
    entries = map_records(MOST_LIVE / SMALLEST, sizeof *entries);
    meter = gauge_start();
    run_range(chosen->first, 0);
    if (chosen->second.max != 0)
        run_range(chosen->second, chosen->freed_percent);
    gauge_print(&meter);
    return 0;
}
