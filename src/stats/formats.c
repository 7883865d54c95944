/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics as a summary, as text and as JSON. */
#include "stats/formats.h"

/* It changes only if a member goes or changes its meaning. */
#define JSON_VERSION 1

/* A list of these ends with a null name. */
struct row {
    const char *name;
    size_t bytes;
    const char *meaning;
};

static void print_rows(struct tc_text *text, const struct row *rows)
{
    for (const struct row *row = rows; row->name; row++)
        tc_text_add(text, "  %-9s %12zu bytes %s\n", row->name, row->bytes, row->meaning);
}

static void print_members(struct tc_text *text, const struct row *rows)
{
    for (const struct row *row = rows; row->name; row++)
        tc_text_add(text, "%s\"%s\":%zu", row == rows ? "" : ",", row->name, row->bytes);
}

typedef void printer(struct tc_text *text, const struct row *rows);

static void print_totals(struct tc_text *text, const struct tc_stats *stats, printer *print)
{
    print(text, (const struct row[]){
                    {"live", stats->live, "in use by the program"},
                    {"cached", stats->cached, "freed, and kept for reuse by threads"},
                    {"slab_free", stats->slab_free, "free inside slabs, or padding"},
                    {"dirty", stats->dirty, "free, and not yet given back to the kernel"},
                    {"clean", stats->clean, "free, and not resident"},
                    {"mapped", stats->mapped, "in all"},
                    {"metadata", stats->metadata, "besides, set aside for records"},
                    {"held", stats->held, "not purged, which is what the limits bound"},
                    {"peak", stats->peak, "held at the most"},
                    {"purged", stats->purged, "given back to the kernel so far"},
                    {"refaulted", stats->refaulted, "of those, taken from it again"},
                    {NULL, 0, NULL},
                });
}

static void print_footprint(struct tc_text *text, const struct tcalloc_footprint *footprint,
                            printer *print)
{
    print(text, (const struct row[]){
                    {"slabs", footprint->slabs, "in slabs, which hold the small blocks"},
                    {"large", footprint->large, "in larger blocks, live or cached"},
                    {"unused", footprint->unused, "in dirty or clean memory"},
                    {"metadata", footprint->metadata, "in tables, records and caches"},
                    {"resident", footprint->resident, "in all"},
                    {NULL, 0, NULL},
                });
}

void tc_summary_write(struct tc_text *text, const struct tc_summary *summary)
{
    const struct tc_stats *stats = &summary->stats;
    tc_text_add(text, "tcalloc %s\n", PACKAGE_VERSION);
    print_totals(text, stats, print_rows);
    tc_text_add(text, "  arenas    %zu of %zu\n", stats->arenas, summary->most_arenas);
    tc_text_add(text, "  threads   %zu\n", stats->threads);
    if (summary->show_guards) {
        tc_text_add(text, "  guarded   %zu blocks live\n", summary->guarded);
        tc_text_add(text, "  unguarded %zu blocks so far\n", summary->unguarded);
    }
}

static void print_class(struct tc_text *text, const struct tcalloc_class_stats *row)
{
    tc_text_add(text, "  %10zu %9zu %12zu %7zu", row->size, row->live_blocks, row->live_bytes,
                row->cached_blocks);
    if (row->slabs) {
        tc_text_add(text, " %8zu %6zu %4zu%%", row->free_blocks, row->slabs,
                    100 * row->live_bytes / row->slab_bytes);
        for (size_t i = 0; i < TC_COUNT_OF(row->fullness); i++)
            tc_text_add(text, " %5zu", row->fullness[i]);
    }
    tc_text_put(text, '\n');
}

static void print_text(struct tc_text *text, const struct tc_figures *figures)
{
    const struct tc_stats *stats = &figures->summary.stats;
    tc_summary_write(text, &figures->summary);
    tc_text_add(text, "resident, of %zu bytes of address space\n",
                figures->footprint.address_space);
    if (figures->have_footprint)
        print_footprint(text, &figures->footprint, print_rows);
    else
        tc_text_add(text, "  unknown: the kernel cannot be asked\n");

    tc_text_add(text, "%-12s %9s %12s %7s %8s %6s %5s  <1/4  <1/2  <3/4    <1  full\n", "by class",
                "live", "live bytes", "cached", "free", "slabs", "use");
    for (size_t cls = 0; cls < TC_CENSUS_CLASSES; cls++) {
        if (!tc_class_is_empty(&figures->classes[cls]))
            print_class(text, &figures->classes[cls]);
    }
    tc_text_add(text, "%-12s %9s %12s %12s %12s\n", "by arena", "threads", "contended", "mapped",
                "used");
    for (size_t i = 0; i < stats->arenas; i++) {
        const struct tcalloc_arena_stats *arena = &stats->by_arena[i];
        tc_text_add(text, "  %10zu %9zu %12zu %12zu %12zu\n", i, arena->threads, arena->contended,
                    arena->mapped, arena->used);
    }
}

static void print_json_classes(struct tc_text *text, const struct tcalloc_class_stats *classes)
{
    const char *comma = "";
    for (const struct tcalloc_class_stats *row = classes; row < classes + TC_CENSUS_CLASSES;
         row++) {
        if (tc_class_is_empty(row))
            continue;
        tc_text_add(text,
                    "%s{\"size\":%zu,\"live_blocks\":%zu,\"live_bytes\":%zu,\"cached_blocks\":%zu,"
                    "\"free_blocks\":%zu,\"slabs\":%zu,\"slab_bytes\":%zu,\"fullness\":",
                    comma, row->size, row->live_blocks, row->live_bytes, row->cached_blocks,
                    row->free_blocks, row->slabs, row->slab_bytes);
        for (size_t i = 0; i < TC_COUNT_OF(row->fullness); i++)
            tc_text_add(text, "%c%zu", i ? ',' : '[', row->fullness[i]);
        tc_text_add(text, "]}");
        comma = ",";
    }
}

/* One line, so that a log of many is JSON Lines. */
static void print_json(struct tc_text *text, const struct tc_figures *figures)
{
    const struct tc_stats *stats = &figures->summary.stats;
    tc_text_add(text, "{\"format\":\"libtcalloc-stats\",\"version\":%d,\"library\":\"%s\",",
                JSON_VERSION, PACKAGE_VERSION);
    tc_text_add(text, "\"pid\":%ld,", figures->pid);
    print_totals(text, stats, print_members);
    tc_text_add(text, ",\"limit\":%zu,\"soft_limit\":%zu", figures->limit, figures->soft_limit);
    tc_text_add(text, ",\"huge\":%zu,\"threads\":%zu,\"footprint\":", stats->huge, stats->threads);
    if (figures->have_footprint) {
        tc_text_add(text, "{\"address_space\":%zu,", figures->footprint.address_space);
        print_footprint(text, &figures->footprint, print_members);
    }
    tc_text_add(text, "%s,\"classes\":[", figures->have_footprint ? "}" : "null");
    print_json_classes(text, figures->classes);
    tc_text_add(text, "],\"arenas\":[");
    for (size_t i = 0; i < stats->arenas; i++) {
        const struct tcalloc_arena_stats *arena = &stats->by_arena[i];
        tc_text_add(text, "%s{\"threads\":%zu,\"contended\":%zu,\"mapped\":%zu,\"used\":%zu}",
                    i ? "," : "", arena->threads, arena->contended, arena->mapped, arena->used);
    }
    tc_text_add(text, "],\"guarded\":%zu,\"unguarded\":%zu}\n", figures->summary.guarded,
                figures->summary.unguarded);
}

void tc_figures_write(struct tc_text *text, const struct tc_figures *figures,
                      enum tcalloc_format format)
{
    if (format == TCALLOC_SUMMARY)
        tc_summary_write(text, &figures->summary);
    else if (format == TCALLOC_TEXT)
        print_text(text, figures);
    else if (format == TCALLOC_JSON)
        print_json(text, figures);
    else
        tc_prometheus_write(text, figures);
}
