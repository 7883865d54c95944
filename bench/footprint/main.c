/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* "footprint CASE [SCALE]" runs one case and prints key=value lines; "within=yes" says that the
 * value is inside its limit. "footprint list" prints the table of cases. */
#include "footprint/footprint.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HANG_SECONDS 300
#define MAX_SCALE 1000

typedef struct {
    const char *name;
    case_fn *run;
    const char *measure; /* a limit in MiB grows with the scale; one in per cent does not */
    double limit;
    size_t needs_mib; /* at scale 1, on the most wasteful allocator known */
    bool large;       /* run only on request, and at scale 1 */
} footprint_case;

static const footprint_case cases[] = {
    {"survivors", case_survivors, "rss_mib", 48, 320, false},
    {"turns", case_turns, "peak_mib", 85, 1100, false},
    {"idle", case_idle, "rss_mib", 40, 650, false},
    {"parked", case_parked, "rss_mib", 64, 2100, false},
    {"stranded", case_stranded, "peak_mib", 265, 550, false},
    {"cache", case_cache, "peak_mib", 310, 750, false},
    {"tiny", case_tiny, "peak_mib", 204, 250, false},
    {"phases", case_phases, "peak_mib", 160, 450, false},
    {"churn", case_churn, "rss_mib", 4, 1700, false},
    {"reuse-buffers", case_reuse_buffers, "refaulted_percent", 10, 700, false},
    {"reuse-structure", case_reuse_structure, "refaulted_percent", 10, 150, false},
    {"shifting", case_shifting, "growth_percent", 5, 500, false},
    {"crowd", case_crowd, "rss_mib", 256, 8400, true},
    {"heap", case_heap, "overhead_percent", 12.5, 12500, true},
};

static void run_case(const footprint_case *chosen, size_t scale)
{
    bool in_mib = strstr(chosen->measure, "_mib") != NULL;
    double limit = chosen->limit * (in_mib ? (double)scale : 1);
    alarm((unsigned)(HANG_SECONDS * scale));
    double start = seconds_on(CLOCK_MONOTONIC);
    outcome result = chosen->run(scale);
    double seconds = seconds_on(CLOCK_MONOTONIC) - start - seconds_waited();
    printf("case=%s\nscale=%zu\nmeasure=%s\n", chosen->name, scale, chosen->measure);
    printf("value=%.2f\nlimit=%g\nwithin=%s\n", result.value, limit,
           result.value <= limit ? "yes" : "no");
    printf("live_mib=%.1f\npeak_mib=%.1f\nseconds=%.3f\n", result.live_mib, peak_mib(), seconds);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3)
        die("usage: footprint CASE [SCALE], or footprint list");
    size_t scale = argc == 3 ? parse_count(argv[2]) : 1;
    if (scale > MAX_SCALE)
        die("the scale is at most %d", MAX_SCALE);
    bool list = strcmp(argv[1], "list") == 0;
    for (const footprint_case *each = cases; each < cases + LENGTH(cases); each++) {
        if (list) {
            printf("case=%s measure=%s limit=%g needs_mib=%zu large=%s\n", each->name,
                   each->measure, each->limit, each->needs_mib, each->large ? "yes" : "no");
        } else if (strcmp(argv[1], each->name) == 0) {
            run_case(each, scale);
            return 0;
        }
    }
    if (!list)
        die("no case is called '%s'; 'footprint list' shows them", argv[1]);
    return 0;
}
