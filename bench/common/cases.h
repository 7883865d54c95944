/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame of a program whose cases each measure one figure that has a limit.
 *
 * "PROGRAM [--rss-only] CASE [SCALE]" runs one case and prints key=value lines; "within=yes" says
 * that the value is inside its limit, and "within=unknown" that it cannot be measured here.
 * "PROGRAM list" prints the table of cases. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "common/memory.h"

#include <math.h>

/* The limit applies to the larger of the two values. Either is NAN if it is not known. */
typedef struct {
    double value;
    double held_value; /* the same by held memory, where the first is by RSS */
    double live_mib;   /* what the program held at that moment; the rest is overhead */
} outcome;

/* A case multiplies its blocks, or its threads, by the scale. */
typedef outcome case_fn(size_t scale);

typedef enum {
    SCALABLE,
    FIXED, /* has only scale 1 */
    LARGE, /* run only on request, and at scale 1 */
} case_size;

typedef struct {
    const char *name;
    case_fn *run;
    const char *measure; /* a limit in MiB grows with the scale; others do not */
    double limit;
    size_t needs_mib; /* at scale 1, on the most wasteful allocator known */
    case_size size;
} limited_case;

static inline outcome plain_outcome(double value, double live_mib)
{
    return (outcome){value, NAN, live_mib};
}

static inline outcome memory_outcome(memory_use use, double live_mib)
{
    return (outcome){use.rss, use.held, live_mib};
}

static inline outcome ratio_outcome(memory_use use, double live_mib)
{
    return (outcome){use.rss / live_mib, use.held / live_mib, live_mib};
}

/* Each program defines these, and gets its main() from cases.c. */
extern const limited_case cases[];
extern const size_t case_count;

/* Start the program again with this added to TCALLOC_OPTIONS, unless it is there. A peer ignores
 * it. */
void require_option(const char *option);

#endif
