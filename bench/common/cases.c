/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line and the output of a program of cases. */
#include "common/cases.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HANG_SECONDS 300
#define MAX_SCALE 1000

static char **command_line;

static void run_case(const limited_case *chosen, size_t scale)
{
    bool in_mib = strstr(chosen->measure, "_mib") != NULL;
    double limit = chosen->limit * (in_mib ? (double)scale : 1);
    if (scale > 1 && chosen->size == FIXED)
        die("%s takes no scale", chosen->name);
    alarm((unsigned)(HANG_SECONDS * scale));
    double start = seconds_on(CLOCK_MONOTONIC);
    outcome result = chosen->run(scale);
    double seconds = seconds_on(CLOCK_MONOTONIC) - start - seconds_left_out();
    double value = fmax(result.value, result.held_value);
    printf("case=%s\nscale=%zu\nmeasure=%s\n", chosen->name, scale, chosen->measure);
    if (isnan(value))
        printf("limit=%g\nwithin=unknown\n", limit);
    else
        printf("value=%.3f\nlimit=%g\nwithin=%s\n", value, limit, value <= limit ? "yes" : "no");
    if (!isnan(result.held_value))
        printf("by_rss=%.3f\nby_held=%.3f\n", result.value, result.held_value);
    printf("live_mib=%.1f\npeak_mib=%.1f\nseconds=%.3f\n", result.live_mib, peak_rss_mib(),
           seconds);
}

static void list(void)
{
    for (const limited_case *each = cases; each < cases + case_count; each++)
        printf("case=%s measure=%s limit=%g needs_mib=%zu large=%s scalable=%s\n", each->name,
               each->measure, each->limit, each->needs_mib, each->size == LARGE ? "yes" : "no",
               each->size == SCALABLE ? "yes" : "no");
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *program = program_invocation_short_name;
    char **words = argv + 1;
    command_line = argv;
    if (words[0] != NULL && strcmp(words[0], "--rss-only") == 0) {
        weigh_rss_only();
        words++;
    }
    if (words[0] == NULL || (words[1] != NULL && words[2] != NULL))
        die("usage: %s [--rss-only] CASE [SCALE], or %s list", program, program);
    size_t scale = words[1] != NULL ? parse_count(words[1]) : 1;
    if (scale > MAX_SCALE)
        die("the scale is at most %d", MAX_SCALE);
    if (strcmp(words[0], "list") == 0) {
        list();
        return 0;
    }
    for (const limited_case *each = cases; each < cases + case_count; each++) {
        if (strcmp(words[0], each->name) == 0) {
            run_case(each, scale);
            return 0;
        }
    }
    die("no case is called '%s'; '%s list' shows them", words[0], program);
}

void require_option(const char *option)
{
    char options[4096];
    const char *given = getenv("TCALLOC_OPTIONS");
    if (given != NULL && strstr(given, option) != NULL)
        return;
    int length = snprintf(options, sizeof options, "%s%s%s", given == NULL ? "" : given,
                          given == NULL ? "" : ",", option);
    if (length >= (int)sizeof options)
        die("TCALLOC_OPTIONS is too long");
    if (setenv("TCALLOC_OPTIONS", options, 1) == 0)
        execv("/proc/self/exe", command_line);
    die("cannot start again with %s: %s", option, strerror(errno));
}
