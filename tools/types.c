/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --types. */
#include "census.h"
#include "commands.h"
#include "common.h"
#include "reader.h"

#include "block/find.h"
#include "stats/totals.h"

struct walk {
    const struct target *target;
    struct census *census;
    size_t done, total;
};

static void count_block(struct tc_block *block, void *context)
{
    struct walk *walk = context;
    if (block->state != TC_BLOCK_LIVE)
        return;
    census_add(walk->census, walk->target, block, false);
    note_progress(walk->done += block->size, walk->total);
}

static void take_census(void *census, const void *target)
{
    struct tc_stats stats;
    tc_stats_read(&stats);
    tc_blocks_walk(TC_EVERY_KIND, count_block, &(struct walk){target, census, 0, stats.live});
}

static void print_row(size_t bytes, size_t blocks, const char *title)
{
    printf("%15zu %11zu  ", bytes, blocks);
    print_line(title);
}

int show_types(struct target *target)
{
    struct types types =
        types_in(target, read_heap_or_exit(target, take_census, target, sizeof(struct census)));
    printf("%15s %11s  %s\n", "live bytes", "blocks", "type");
    print_row(types.bytes, types.blocks, "(all)");
    for (const struct type *type = types.list; type < types.list + types.count; type++)
        print_row(type->bytes, type->blocks, title_of(type));
    return 0;
}
