/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint cases and the steps that they share. */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "common/util.h"

#include <stdlib.h>

typedef struct {
    double value;    /* what the limit applies to */
    double live_mib; /* what the program held at that moment; the rest is overhead */
} outcome;

/* A case multiplies its blocks, or its threads, by the scale. */
typedef outcome case_fn(size_t scale);

case_fn case_survivors, case_tiny, case_phases, case_heap;
case_fn case_turns, case_idle, case_parked, case_crowd, case_stranded, case_cache, case_churn;
case_fn case_reuse_buffers, case_reuse_structure, case_shifting;

double rss_mib(void);
double peak_mib(void);

static inline double to_mib(size_t bytes)
{
    return (double)bytes / (double)MIB;
}

/* A block with every byte written. */
void *written(size_t size);

/* An array of so many written blocks, and its end. */
void **hold(size_t count, size_t size);
void drop(void **blocks, size_t count);

/* Three seconds of ten small allocations a millisecond. */
void light_work(void);
void sleep_three_seconds(void);

/* The time spent in those two, which is no part of a case's cost. */
double seconds_waited(void);

/* Run the body in threads of its own and wait until it has returned in all. The threads then
 * block until the process exits, keeping whatever the allocator holds for them. */
void run_and_park(size_t threads, void (*body)(size_t thread));

#endif
