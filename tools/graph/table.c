/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --holders. */
#include "commands.h"
#include "common.h"
#include "graph/holders.h"

#define MOST_ROOTS 10
#define MOST_CHILDREN 5
#define MOST_LEVELS 8
/* Under a root, blocks that retain less than this share of the heap get no row of their own. */
#define LEAST_SHARE 100

static void print_row(const struct holder *all, size_t bytes, size_t blocks, uint32_t depth,
                      const char *words)
{
    double share = all->retained_bytes ? 100.0 * (double)bytes / (double)all->retained_bytes : 100;
    printf("%15zu %5.1f%% %11zu  %*s", bytes, share, blocks, 2 * (int)depth, "");
    print_line(words);
}

/* NOLINTNEXTLINE(misc-no-recursion): it ends at MOST_LEVELS */
static void print_children(const struct graph *graph, const struct holder *all,
                           const struct holder *parent)
{
    size_t shown = 0;
    size_t bytes = parent->retained_bytes - parent->bytes;
    size_t blocks = parent->retained_blocks - parent->blocks;
    for (uint32_t at = parent->first_child; at; at = all[at].next_sibling, shown++) {
        const struct holder *child = &all[at];
        if (parent == all ? shown == MOST_ROOTS
                          : shown == MOST_CHILDREN || parent->depth > MOST_LEVELS ||
                                child->retained_bytes < all->retained_bytes / LEAST_SHARE)
            break;
        print_row(all, child->retained_bytes, child->retained_blocks, parent->depth,
                  holder_in_words(graph, child));
        print_children(graph, all, child);
        bytes -= child->retained_bytes;
        blocks -= child->retained_blocks;
    }
    if (blocks && (parent == all || bytes >= all->retained_bytes / LEAST_SHARE))
        print_row(all, bytes, blocks, parent->depth,
                  parent == all ? "(other roots)" : "(other blocks)");
}

int show_holders(struct target *target)
{
    struct graph graph = read_graph(target, WHILE_RUNNING);
    const struct holder *all = find_holders(&graph);
    printf("%15s %6s %11s  %s\n", "retained bytes", "share", "blocks", "holder");
    print_row(all, all->retained_bytes, all->retained_blocks, 0, "(all)");
    print_children(&graph, all, all);
    return 0;
}
