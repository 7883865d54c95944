/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathering this process's statistics, and sending them out. */
#include "stats/figures.h"

#include "sample/coverage.h"
#include "sample/pool.h"
#include "stats/totals.h"
#include "sys/options.h"
#include "sys/subject.h"
#include "trace/array.h"

static void gather_summary(struct tc_summary *summary)
{
    struct tc_coverage guards = tc_coverage_read();
    tc_stats_read(&summary->stats);
    summary->most_arenas = tc_load(&tc_options.arenas);
    summary->show_guards = tc_load(&tc_options.guard) || tc_guard_pool_exists();
    summary->guarded = guards.blocks;
    summary->unguarded = guards.unguarded;
}

void tc_figures_gather(struct tc_figures *figures)
{
    gather_summary(&figures->summary);
    figures->pid = tc_subject_process();
    figures->limit = tc_load(&tc_options.limit);
    figures->soft_limit = tc_load(&tc_options.soft_limit);
    tc_census_classes(figures->classes);
    figures->have_footprint = tc_census_footprint(&figures->footprint);
}

/* Apart, since the summary should not need this much stack. */
static TC_SLOW void print_everything(struct tc_text *text, enum tcalloc_format format)
{
    struct tc_figures figures;
    tc_figures_gather(&figures);
    tc_figures_write(text, &figures, format);
}

void tc_figures_print(struct tc_text *text, enum tcalloc_format format)
{
    if (format == TCALLOC_SUMMARY) {
        struct tc_summary summary;
        gather_summary(&summary);
        tc_summary_write(text, &summary);
    } else {
        print_everything(text, format);
    }
    tc_text_flush(text);
}

static void append(void *whole, const char *bytes, size_t length)
{
    tc_array_append(whole, bytes, length);
}

/* In one write if memory allows, or the reports of processes that share a log would mix. */
void tc_figures_at_exit(struct tc_text *text)
{
    static const enum tcalloc_format formats[] = {[TC_STATS_SUMMARY] = TCALLOC_SUMMARY,
                                                  [TC_STATS_TEXT] = TCALLOC_TEXT,
                                                  [TC_STATS_JSON] = TCALLOC_JSON,
                                                  [TC_STATS_PROMETHEUS] = TCALLOC_PROMETHEUS};
    enum tcalloc_format format = formats[tc_load(&tc_options.stats_format)];
    struct tc_array whole = {0};
    if (format != TCALLOC_SUMMARY)
        tc_figures_print(&(struct tc_text){.sink = append, .context = &whole}, format);
    if (whole.size && !whole.failed)
        text->sink(text->context, whole.items, whole.size);
    else
        tc_figures_print(text, format);
    tc_array_drop(&whole);
}

void tc_stream_sink(void *context, const char *bytes, size_t length)
{
    struct tc_stream *stream = context;
    stream->failed |= fwrite(bytes, 1, length, stream->file) != length;
}
