/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The out-of-line half of gauge.h. */
#include "loads/gauge.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define HANG_SECONDS 300

gauge gauge_start(void)
{
    alarm(HANG_SECONDS);
    /* The first weighing brings in its own code. */
    weigh();
    return (gauge){.before = weigh()};
}

void gauge_sample(gauge *meter)
{
    memory_use now = weigh();
    meter->total.rss += now.rss - meter->before.rss;
    meter->total.held += now.held - meter->before.held;
    meter->total_live_mib += to_mib(meter->live);
}

static void print_ratio(const char *name, double rss, double held, double live)
{
    printf("%s=%.4f\n%s_by_rss=%.4f\n", name, fmax(rss, held) / live, name, rss / live);
    if (!isnan(held))
        printf("%s_by_held=%.4f\n", name, held / live);
}

void gauge_print(const gauge *meter)
{
    memory_use peak = weigh_peak();
    print_ratio("peak", peak.rss - meter->before.rss, peak.held - meter->before.held,
                to_mib(meter->most_live));
    print_ratio("mean", meter->total.rss, meter->total.held, meter->total_live_mib);
    printf("live_mib=%.1f\ncpu_seconds=%.6f\nchecksum=%" PRIx64 "\n", to_mib(meter->most_live),
           meter->cpu_seconds, meter->checksum);
}
