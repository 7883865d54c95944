/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory over live bytes, and CPU time, for a load whose own records are outside the heap. */
#ifndef BENCH_GAUGE_H
#define BENCH_GAUGE_H

#include "common/memory.h"

typedef struct {
    size_t live, most_live; /* bytes asked for */
    uint64_t checksum;
    double cpu_seconds;
    memory_use before; /* left out of every figure */
    double anonymous_before_mib;
    memory_use total; /* summed over the samples, as are the next three */
    double total_live_mib;
    double total_anonymous_mib, total_huge_mib;
    size_t most_mappings;
    double kernel_seconds_left_out; /* before the start, and in taking samples */
} gauge;

/* The words of the command line that follow the program's name and any --rss-only. */
char **gauge_options(char **argv);

/* Call this when the records are resident, and before the first block is allocated. */
gauge gauge_start(void);

static inline void gauge_add(gauge *meter, size_t size)
{
    meter->live += size;
    if (meter->live > meter->most_live)
        meter->most_live = meter->live;
}

/* Take one of the samples that make the means, and the peak of held memory. */
void gauge_sample(gauge *meter);

/* Print the figures as key=value lines. */
void gauge_print(const gauge *meter);

#endif
