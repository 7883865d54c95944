/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --report. */
#include "page/html.h"

#include "commands.h"
#include "common.h"
#include "graph/holders.h"
#include "graph/lost.h"
#include "profile/take.h"

#include <time.h>

#define MOST_ROWS 12
/* A holder that retains less than this share of the heap does not open. */
#define LEAST_SHARE_TO_OPEN 2000
/* One that retains this share is open from the start, down to so many levels. */
#define LEAST_SHARE_OPEN 5
#define MOST_LEVELS_OPEN 4

static void put_words(FILE *page, uint32_t depth, const char *words)
{
    fprintf(page, "<span class=\"words\" style=\"--depth:%u\">", depth);
    put_text(page, words);
    fputs("</span>", page);
}

static void put_row(FILE *page, size_t bytes, size_t all_bytes, size_t blocks, uint32_t depth,
                    const char *words)
{
    fputs("<div class=\"row\">", page);
    put_figures(page, (double)bytes, (double)all_bytes, (double)blocks);
    put_words(page, depth, words);
    fputs("</div>\n", page);
}

/* The rows that do not fit are under one more, which opens. */
static void begin_rest(FILE *page, size_t bytes, size_t all_bytes, size_t blocks, uint32_t depth)
{
    fputs("<details><summary class=\"row\">", page);
    put_figures(page, (double)bytes, (double)all_bytes, (double)blocks);
    put_words(page, depth, "(the rest)");
    fputs("</summary>\n", page);
}

/* Opens a row for the rest once enough have been shown. Returns whether this one is to be shown. */
static bool has_room(FILE *page, size_t shown, size_t bytes, size_t all_bytes, size_t blocks,
                     uint32_t depth)
{
    const size_t most_in_all = 200;
    if (shown == MOST_ROWS)
        begin_rest(page, bytes, all_bytes, blocks, depth);
    if (shown == most_in_all)
        put_row(page, bytes, all_bytes, blocks, depth, "(smaller ones)");
    return shown < most_in_all;
}

static void end_rows(FILE *page, size_t shown)
{
    if (shown > MOST_ROWS)
        fputs("</details>\n", page);
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth is bounded */
static void put_children(FILE *page, const struct graph *graph, const struct holder *all,
                         const struct holder *parent)
{
    size_t bytes = parent->retained_bytes - parent->bytes;
    size_t blocks = parent->retained_blocks - parent->blocks;
    size_t shown = 0;
    for (uint32_t at = parent->first_child;
         at && has_room(page, shown++, bytes, all->retained_bytes, blocks, parent->depth);
         at = all[at].next_sibling) {
        const struct holder *child = &all[at];
        bytes -= child->retained_bytes;
        blocks -= child->retained_blocks;
        if (!child->first_child ||
            (!child->root && child->retained_bytes <= all->retained_bytes / LEAST_SHARE_TO_OPEN)) {
            put_row(page, child->retained_bytes, all->retained_bytes, child->retained_blocks,
                    parent->depth, holder_in_words(graph, child));
            continue;
        }
        bool is_open = child->retained_bytes >= all->retained_bytes / LEAST_SHARE_OPEN &&
                       child->depth <= MOST_LEVELS_OPEN;
        fprintf(page, "<details%s><summary class=\"row\">", is_open ? " open" : "");
        put_figures(page, (double)child->retained_bytes, (double)all->retained_bytes,
                    (double)child->retained_blocks);
        put_words(page, parent->depth, holder_in_words(graph, child));
        fputs("</summary>\n", page);
        put_children(page, graph, all, child);
        fputs("</details>\n", page);
    }
    end_rows(page, shown);
}

static void put_holders(FILE *page, const struct graph *graph, const struct holder *all)
{
    fputs("<section id=\"holders\">\n<h2>What holds the memory</h2>\n"
          "<p>Each row retains what would be lost without it. Click on one to see what that "
          "is.</p>\n",
          page);
    put_columns(page, "retained", "holder");
    put_children(page, graph, all, all);
    fputs("</section>\n", page);
}

static void put_types(FILE *page, const struct types *types)
{
    size_t bytes = types->bytes;
    size_t blocks = types->blocks;
    size_t shown = 0;
    fputs("<section id=\"types\">\n<h2>Types</h2>\n", page);
    put_columns(page, "live", "type, or else class");
    for (const struct type *type = types->list;
         type < types->list + types->count &&
         has_room(page, shown++, bytes, types->bytes, blocks, 0);
         type++) {
        put_row(page, type->bytes, types->bytes, type->blocks, 0, title_of(type));
        bytes -= type->bytes;
        blocks -= type->blocks;
    }
    end_rows(page, shown);
    fputs("</section>\n", page);
}

static void put_losses(FILE *page, const struct graph *graph, struct losses losses,
                       const char *title)
{
    size_t all_bytes = graph->types.bytes;
    size_t shown = 0;
    put_row(page, losses.bytes, all_bytes, losses.blocks, 0, title);
    for (const struct loss *loss = losses.groups;
         loss < losses.groups + losses.count &&
         has_room(page, shown++, losses.bytes, all_bytes, losses.blocks, 1);
         loss++) {
        put_row(page, loss->bytes, all_bytes, loss->blocks, 1, loss_in_words(loss));
        losses.bytes -= loss->bytes;
        losses.blocks -= loss->blocks;
    }
    end_rows(page, shown);
}

static void put_lost(FILE *page, const struct graph *graph, struct losses direct,
                     struct losses indirect)
{
    fputs("<section id=\"lost\">\n<h2>What nothing points to</h2>\n", page);
    if (graph->target->directory)
        fputs("<p>The process ran on while it was read, so a pointer may have been missed. "
              "<code>tcalloc --lost</code> stops it first.</p>\n",
              page);
    put_columns(page, "lost", "");
    put_losses(page, graph, direct, "directly");
    put_losses(page, graph, indirect, "indirectly: only lost blocks point to them");
    fputs("</section>\n", page);
}

static void put_totals(FILE *page, const struct graph *graph, size_t lost_bytes)
{
    const struct tc_figures *figures = &graph->scan.found->figures;
    const struct tc_stats *stats = &figures->summary.stats;
    fputs("<section id=\"totals\">\n", page);
    put_total(page, size_in_words((double)graph->types.bytes),
              text_of("live, in %u blocks", graph->block_count));
    put_total(page, size_in_words((double)tc_excess(stats->held, stats->live)),
              "free, and kept for reuse");
    if (graph->target->directory)
        put_total(page, size_in_words((double)figures->footprint.resident), "resident");
    put_total(page, size_in_words((double)stats->peak), "held at the peak");
    put_total(page, size_in_words((double)lost_bytes), "with no pointer to it");
    fputs("</section>\n", page);
}

static const char *subtitle_for(const struct target *target)
{
    char date[64] = "";
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", gmtime(&now));
    const char *program = target->program      ? target->program
                          : target->file_count ? target->files->path
                                               : "An unknown program";
    return text_of("%s, read on %s.", program, date);
}

int write_report(struct target *target, const char *path)
{
    struct taken_profile taken = take_profile(target, TC_NOW);
    struct graph graph = read_graph(target, WHILE_RUNNING);
    struct losses direct = find_losses(&graph, DIRECTLY);
    struct losses indirect = find_losses(&graph, INDIRECTLY);
    const struct holder *holders = find_holders(&graph);
    struct profile profile = {0};
    if (taken.text) {
        struct target unused;
        FILE *text = or_exit(fmemopen(taken.text, taken.length, "r"));
        profile = parse_profile(text, text_of("the profile of %s", target->name), &unused);
        fclose(text);
        keep_live_samples(&profile);
        name_frames(&profile, target);
    }

    FILE *page = create_file(path);
    begin_page(page, text_of("The heap of %s", target->name), subtitle_for(target));
    put_totals(page, &graph, direct.bytes + indirect.bytes);
    put_map(page, &graph);
    put_holders(page, &graph, holders);
    if (taken.text) {
        put_flame_graph(page, &profile);
        put_top_stacks(page, &profile);
    }
    put_types(page, &graph.types);
    if (direct.blocks)
        put_lost(page, &graph, direct, indirect);
    end_page(page);
    close_file(page, path);
    print_line(path);
    return 0;
}
