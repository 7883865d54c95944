/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A profile on a page: its flame graph and its top stacks. */
#include "page/html.h"

#include "common.h"
#include "profile/formats.h"

#include <math.h>
#include <string.h>

/* A call that holds less than this share of all is not drawn. */
#define LEAST_SHARE 2000
/* Browsers nest elements only so deep. */
#define MOST_LEVELS 128
#define MOST_STACKS_SHOWN 20

/* Samples that follow each other, and share their outermost functions. */
struct run {
    const struct sample *first, *end;
    size_t levels;
};

/* A difference has samples that have shrunk, and a flame can only show what has grown. */
static double bytes_of(struct run run)
{
    double bytes = 0;
    for (const struct sample *sample = run.first; sample < run.end; sample++)
        bytes += fmax((double)sample->figures[LIVE_BYTES], 0);
    return bytes;
}

/* Each call is a radio button, and the style sheet widens the one that is chosen. */
/* NOLINTNEXTLINE(misc-no-recursion): it ends at MOST_LEVELS */
static void put_call(FILE *page, struct run run, double caller_bytes, double all_bytes)
{
    double bytes = bytes_of(run);
    const char *name = run.levels ? outer_frame(run.first, run.levels - 1)->function : "(all)";
    fprintf(page, "<div class=\"call\" style=\"width:%.3f%%;--hue:%u\"><label title=\"",
            100 * bytes / caller_bytes, (unsigned)(tc_hash(name, strlen(name)) % 40));
    put_text(page, name);
    fprintf(page, ": %s, %.1f%%\"><input type=\"radio\" name=\"zoom\">", size_in_words(bytes),
            100 * bytes / all_bytes);
    put_text(page, name);
    fprintf(page, " <small>%s</small></label><div class=\"callees\">\n", size_in_words(bytes));
    struct run callee = {.end = run.first, .levels = run.levels + 1};
    while (callee.end < run.end && run.levels < MOST_LEVELS) {
        callee.first = callee.end++;
        while (callee.end < run.end &&
               functions_in_common(callee.first, callee.end) >= callee.levels)
            callee.end++;
        if (callee.first->depth >= callee.levels && bytes_of(callee) * LEAST_SHARE >= all_bytes)
            put_call(page, callee, bytes, all_bytes);
    }
    fputs("</div></div>\n", page);
}

void put_flame_graph(FILE *page, struct profile *profile)
{
    sort_by_functions(profile);
    struct run all = {0};
    if (profile->count)
        all = (struct run){profile->samples, profile->samples + profile->count, 0};
    double bytes = bytes_of(all);
    fprintf(page,
            "<section id=\"flame\">\n<h2>Where it was allocated</h2>\n<p>Callers are above what "
            "they call, "
            "and as wide as the sampled bytes that they %s. Click on one to widen it, and on the "
            "top to go back.</p>\n",
            profile->base_name ? "have gained" : "hold");
    if (bytes)
        put_call(page, all, bytes, bytes);
    else
        fputs("<p>There are none.</p>\n", page);
    fputs("</section>\n", page);
}

void put_top_stacks(FILE *page, struct profile *profile)
{
    double all_bytes = 0;
    sort_by_bytes(profile);
    for (size_t i = 0; i < profile->count; i++)
        all_bytes += fabs((double)profile->samples[i].figures[LIVE_BYTES]);
    fputs("<section id=\"stacks\">\n<h2>The largest stacks</h2>\n", page);
    put_columns(page, profile->base_name ? "change" : "live", "innermost call");
    for (size_t i = 0;
         i < profile->count && i < MOST_STACKS_SHOWN && profile->samples[i].figures[LIVE_BYTES];
         i++) {
        const struct sample *sample = &profile->samples[i];
        fputs("<details><summary class=\"row\">", page);
        put_figures(page, (double)sample->figures[LIVE_BYTES], all_bytes,
                    (double)sample->figures[LIVE_BLOCKS]);
        for (size_t level = 0; level < sample->depth; level++) {
            fputs(level ? "<div class=\"row\"><span class=\"words\" style=\"--depth:1\">"
                        : "<span class=\"words\">",
                  page);
            put_text(page, frame_in_words(sample->frames[level]));
            fputs(level ? "</span></div>\n" : "</span></summary>\n", page);
        }
        fputs("</details>\n", page);
    }
    fputs("</section>\n", page);
}

void print_html(struct profile *profile)
{
    begin_page(stdout, text_of("Heap profile %s", last_part_of(profile->name)),
               profile->base_name
                   ? text_of("What has changed since %s.", last_part_of(profile->base_name))
                   : "Estimated from a sample of the blocks.");
    fputs("<section id=\"totals\">\n", stdout);
    put_total(stdout, size_in_words((double)profile->totals[LIVE_BYTES]), "live");
    put_total(stdout, size_in_words((double)profile->totals[ALL_BYTES]), "allocated in all");
    fputs("</section>\n", stdout);
    put_flame_graph(stdout, profile);
    put_top_stacks(stdout, profile);
    end_page(stdout);
}
