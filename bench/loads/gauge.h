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
    memory_use total;  /* summed over the samples, as is the next */
    double total_live_mib;
} gauge;

/* Call this when the records are resident, and before the first block is allocated. */
gauge gauge_start(void);

static inline void gauge_add(gauge *meter, size_t size)
{
    meter->live += size;
    if (meter->live > meter->most_live)
        meter->most_live = meter->live;
}

/* Take one of the samples that make the mean, and the peak of held memory. */
void gauge_sample(gauge *meter);

/* Print the figures as key=value lines. */
void gauge_print(const gauge *meter);

#endif
