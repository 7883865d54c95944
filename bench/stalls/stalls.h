/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cases that measure how long one call can take. Times are CPU time, so that other work on the
 * machine does not count. */
#ifndef BENCH_STALLS_H
#define BENCH_STALLS_H

#include "common/cases.h"

case_fn case_purge_medium, case_purge_small, case_replace, case_statistics;

static inline double cpu_ms(clockid_t clock)
{
    return 1000 * seconds_on(clock);
}

#endif
