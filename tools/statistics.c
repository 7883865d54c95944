/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --stats and --watch. */
#include "commands.h"
#include "common.h"
#include "reader.h"

#include "stats/figures.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The table's rows where there is no terminal to fit them to, and its lines besides. */
#define USUAL_ROWS 10
#define OTHER_LINES 7

static void print_figures(void *printout, const void *format)
{
    tc_figures_print(&(struct tc_text){.sink = add_to_printout, .context = printout},
                     *(const enum tcalloc_format *)format);
}

int show_statistics(struct target *target, enum tcalloc_format format)
{
    const struct printout *printout =
        read_heap_or_exit(target, print_figures, &format, sizeof *printout);
    copy_printout(stdout, printout);
    return 0;
}

static void take_sample(void *figures, const void *unused)
{
    (void)unused;
    tc_figures_gather(figures);
}

static void print_growth(size_t now, size_t before, size_t at_first)
{
    printf(" %15zu %+15ld %+15ld\n", now, (long)(now - before), (long)(now - at_first));
}

struct growth {
    size_t cls;
    long bytes;
    size_t live_bytes;
};

/* Among classes that have grown alike, the largest comes first. */
static int most_growth_first(const void *a, const void *b)
{
    const struct growth *left = a;
    const struct growth *right = b;
    if (left->bytes != right->bytes)
        return left->bytes < right->bytes ? 1 : -1;
    return (left->live_bytes < right->live_bytes) - (left->live_bytes > right->live_bytes);
}

static void print_table(const struct tc_figures *now, const struct tc_figures *before,
                        const struct tc_figures *first, size_t rows)
{
    printf("%-23s %15s %15s %15s\n", "", "bytes", "since last", "since first");
    printf("%-23s", "live");
    print_growth(now->summary.stats.live, before->summary.stats.live, first->summary.stats.live);
    printf("%-23s", "resident");
    if (now->have_footprint)
        print_growth(now->footprint.resident, before->footprint.resident,
                     first->footprint.resident);
    else
        printf(" %15s\n", "unknown");

    struct growth growths[TC_CENSUS_CLASSES];
    size_t count = 0;
    for (size_t cls = 0; cls < TC_CENSUS_CLASSES; cls++) {
        size_t bytes = now->classes[cls].live_bytes;
        if (bytes)
            growths[count++] =
                (struct growth){cls, (long)(bytes - first->classes[cls].live_bytes), bytes};
    }
    qsort(growths, count, sizeof *growths, most_growth_first);
    printf("%11s %11s\n", "class", "blocks");
    for (size_t i = 0; i < tc_min(count, rows); i++) {
        size_t cls = growths[i].cls;
        printf("%11zu %11zu", now->classes[cls].size, now->classes[cls].live_blocks);
        print_growth(now->classes[cls].live_bytes, before->classes[cls].live_bytes,
                     first->classes[cls].live_bytes);
    }
}

int watch(struct target *target, double seconds)
{
    static struct tc_figures first;
    static struct tc_figures before;
    double start = seconds_now();
    for (size_t count = 0;; count++) {
        const struct tc_figures *now = read_heap(target, take_sample, NULL, sizeof *now);
        if (!now && !count)
            fail(STATUS_FAILED, "%s has ended", target->name);
        if (!now)
            break;
        if (!count)
            first = before = *now;
        struct winsize screen = {0};
        bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) == 0;
        printf("%s%s, after %.1f s\n",
               is_terminal ? "\033[H\033[J"
               : count     ? "\n"
                           : "",
               target->name, seconds_now() - start);
        print_table(now, &before, &first,
                    screen.ws_row > OTHER_LINES ? screen.ws_row - OTHER_LINES : USUAL_ROWS);
        flush_or_exit();
        before = *now;
        sleep_for(seconds);
    }
    say("%s has ended", target->name);
    return 0;
}
