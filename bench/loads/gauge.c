/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The out-of-line half of gauge.h. */
#include "loads/gauge.h"

#include "common/mappings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define HANG_SECONDS 300

static double kernel_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec * 1e-6;
}

char **gauge_options(char **argv)
{
    if (argv[1] == NULL || strcmp(argv[1], "--rss-only") != 0)
        return argv + 1;
    weigh_rss_only();
    return argv + 2;
}

gauge gauge_start(void)
{
    alarm(HANG_SECONDS);
    /* The first weighing brings in its own code. */
    weigh();
    gauge meter = {.before = weigh()};
    meter.anonymous_before_mib = anonymous_now().all_mib;
    meter.kernel_seconds_left_out = kernel_seconds();
    return meter;
}

void gauge_sample(gauge *meter)
{
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    memory_use now = weigh();
    meter->total.rss += now.rss - meter->before.rss;
    meter->total.held += now.held - meter->before.held;
    meter->total_live_mib += to_mib(meter->live);
    anonymous_memory anonymous = anonymous_now();
    meter->total_anonymous_mib +=
        fmax(anonymous.all_mib - meter->anonymous_before_mib, anonymous.huge_mib);
    meter->total_huge_mib += anonymous.huge_mib;
    size_t mappings = mapping_count();
    if (mappings > meter->most_mappings)
        meter->most_mappings = mappings;
    meter->kernel_seconds_left_out += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void print_ratio(const char *name, double rss, double held, double live)
{
    printf("%s=%.4f\n%s_by_rss=%.4f\n", name, fmax(rss, held) / live, name, rss / live);
    if (!isnan(held))
        printf("%s_by_held=%.4f\n", name, held / live);
}

void gauge_print(const gauge *meter)
{
    /* The kernel splits its time by ticks, which are longer than most batches of calls. But of
     * the untimed work, planning is all in user mode, and sampling nearly all in the kernel. */
    double kernel = kernel_seconds() - meter->kernel_seconds_left_out;
    kernel = fmin(fmax(kernel, 0), meter->cpu_seconds);
    memory_use peak = weigh_peak();
    printf("user_seconds=%.6f\nkernel_seconds=%.6f\n", meter->cpu_seconds - kernel, kernel);
    printf("huge_percent=%.1f\nmappings=%zu\n",
           100 * meter->total_huge_mib / meter->total_anonymous_mib, meter->most_mappings);
    print_ratio("peak", peak.rss - meter->before.rss, peak.held - meter->before.held,
                to_mib(meter->most_live));
    print_ratio("mean", meter->total.rss, meter->total.held, meter->total_live_mib);
    printf("live_mib=%.1f\ncpu_seconds=%.6f\nchecksum=%" PRIx64 "\n", to_mib(meter->most_live),
           meter->cpu_seconds, meter->checksum);
}
