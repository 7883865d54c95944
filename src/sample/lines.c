/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The profile's entries, in gperftools' format and in jemalloc's. */
#include "sample/lines.h"

#include "sample/profile.h"

struct printing {
    struct tc_text *text;
    enum tc_profile_format format;
    struct tc_tally live, total; /* for the heading */
};

/* pprof refuses bytes without a block, which a sum can show while another thread changes it. */
static struct tc_tally in_whole_blocks(struct tc_tally tally)
{
    uint64_t blocks = (tally.parts + TC_BLOCK_PARTS / 2) / TC_BLOCK_PARTS;
    return (struct tc_tally){tc_max(blocks, tally.bytes != 0) * TC_BLOCK_PARTS, tally.bytes};
}

static void visit_rounded(struct tc_site_line *line, tc_line_visitor *visit, void *context)
{
    line->live = in_whole_blocks(line->live);
    line->total = in_whole_blocks(line->total);
    visit(line, context);
}

void tc_lines_visit(enum tc_moment moment, struct tc_site_line *room, tc_line_visitor *visit,
                    void *context)
{
    struct tc_tally live = {0};
    struct tc_tally total = {0};
    for (const struct tc_site *site = tc_sites_newest(); site; site = site->older) {
        if (!tc_site_read(site, moment, room))
            continue;
        tc_tally_add(&live, room->live);
        tc_tally_add(&total, room->total);
        visit_rounded(room, visit, context);
    }
    *room = (struct tc_site_line){live, total, .depth = 1, .frames = {TC_OTHER_STACKS + 1}};
    tc_sites_remainder(moment, room);
    if (room->total.parts)
        visit_rounded(room, visit, context);
}

/*
 * Readers of jemalloc's format always scale an entry, by 1 / (1 - exp(-mean size / interval)). So
 * we state an interval of one byte, and count a block as no less than the 16 bytes that it takes.
 * The factor is then 1 to within a millionth.
 */
static struct tc_tally as_shown(const struct printing *printing, struct tc_tally tally)
{
    if (printing->format == TC_FORMAT_JEMALLOC)
        tally.bytes = tc_max(tally.bytes, tally.parts / TC_BLOCK_PARTS * TC_ALIGNMENT);
    return tally;
}

static void add_figures(struct tc_text *text, struct tc_tally live, struct tc_tally total)
{
    tc_text_add(text, "%zu: %zu [%zu: %zu]", live.parts / TC_BLOCK_PARTS, live.bytes,
                total.parts / TC_BLOCK_PARTS, total.bytes);
}

static void add_stack(struct tc_text *text, const struct tc_site_line *line)
{
    /* The tools step back from a return address to its call in every frame but the first. */
    tc_text_add(text, "@ 0x%zx", line->depth ? (size_t)line->frames[0] - 1 : TC_NO_STACK);
    for (size_t i = 1; i < line->depth; i++)
        tc_text_add(text, " 0x%zx", (size_t)line->frames[i]);
}

static void sum_line(const struct tc_site_line *line, void *context)
{
    struct printing *printing = context;
    tc_tally_add(&printing->live, as_shown(printing, line->live));
    tc_tally_add(&printing->total, as_shown(printing, line->total));
}

static void add_line(const struct tc_site_line *line, void *context)
{
    const struct printing *printing = context;
    struct tc_text *text = printing->text;
    if (printing->format == TC_FORMAT_JEMALLOC) {
        add_stack(text, line);
        tc_text_add(text, "\n  t*: ");
        add_figures(text, as_shown(printing, line->live), as_shown(printing, line->total));
    } else {
        add_figures(text, line->live, line->total);
        tc_text_put(text, ' ');
        add_stack(text, line);
    }
    tc_text_put(text, '\n');
}

void tc_lines_print(struct tc_text *text, enum tc_profile_format format, enum tc_moment moment,
                    struct tc_site_line *room)
{
    struct printing printing = {.text = text, .format = format};
    tc_lines_visit(moment, room, sum_line, &printing);
    tc_text_add(text, format == TC_FORMAT_JEMALLOC ? "heap_v2/1\n  t*: " : "heap profile: ");
    add_figures(text, printing.live, printing.total);
    /* "heapprofile" tells the tools not to scale, which they get wrong for mixed sizes. */
    if (format == TC_FORMAT_GPERFTOOLS)
        tc_text_add(text, " @ heapprofile\n# tcalloc profile format %d, interval %zu",
                    TC_PROFILE_VERSION, tc_profile_interval());
    tc_text_put(text, '\n');
    tc_lines_visit(moment, room, add_line, &printing);
}

/* Other readers pass over it as a comment. */
void tc_lines_print_build_id(struct tc_text *text, uintptr_t start, const struct tc_build_id *id)
{
    if (!id->size)
        return;
    tc_text_add(text, "# build id at 0x%zx: ", (size_t)start);
    for (size_t i = 0; i < id->size; i++)
        tc_text_add(text, "%zx%zx", (size_t)id->bytes[i] >> 4, (size_t)id->bytes[i] & 0xf);
    tc_text_put(text, '\n');
}
