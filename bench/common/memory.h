/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's memory in MiB, by RSS and as the kernel holds it. Nothing here calls malloc.
 *
 * Purging part of a huge page lowers RSS, but the kernel keeps the whole page until it splits it.
 * Only root can see that, so each figure of held memory is NAN for everyone else. It is NAN
 * too, and the kernel is not asked, if BENCH_RSS_ONLY is in the environment. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include "common/util.h"

typedef struct {
    double rss;
    double held; /* RSS, and the unmapped parts of huge pages that are partly mapped */
} memory_use;

static inline double to_mib(size_t bytes)
{
    return (double)bytes / (double)MIB;
}

double rss_mib(void);
double peak_rss_mib(void);

/* The kernel records the peak of RSS alone, so a program calls this at its fullest moments, from
 * one thread at a time. It takes milliseconds, which are left out of the time. */
memory_use weigh(void);

/* The most so far, this moment included. */
memory_use weigh_peak(void);

/* From now on, behave as if there were no right to see held memory. */
void weigh_rss_only(void);

/* Zeroed, resident memory for a program's own records, which the allocator never sees. */
void *map_records(size_t count, size_t size);

#endif
