/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --why. The graph has no offsets, so each pointer of the chain is sought again in its block. */
#include "commands.h"
#include "common.h"
#include "graph/graph.h"

#include "base/bits.h"

/* Of a longer chain, such as runs down a list, half as many are shown at each end. */
#define MOST_LINKS 100

static int compare_with_block(const void *key, const void *item)
{
    uintptr_t address = *(const uintptr_t *)key;
    const struct block *block = item;
    return address < block->start ? -1 : address - block->start >= tc_max(block->size, 1);
}

/* The offset of the word in one block that points to another, or SIZE_MAX if it has gone since. */
static size_t offset_of_pointer(const struct target *target, const struct block *from,
                                const struct block *to)
{
    uintptr_t words[TC_PAGE / sizeof(uintptr_t)];
    size_t just_past = SIZE_MAX;
    uintptr_t end = from->start + from->size;
    for (uintptr_t at = tc_round_up(from->start, sizeof *words), next; at < end; at = next) {
        next = tc_min(tc_round_up(at + 1, TC_PAGE), end);
        const struct segment *segment = segment_at(target, at);
        if (!segment || !read_touched(target, segment, (struct range){at, next}, (char *)words))
            continue;
        for (size_t i = 0; i < (next - at) / sizeof *words; i++) {
            size_t offset = at + i * sizeof *words - from->start;
            if (words[i] - to->start < to->size)
                return offset;
            if (words[i] - to->start == to->size)
                just_past = offset;
        }
    }
    return just_past;
}

static void print_root(const struct graph *graph, uint32_t vertex, uint32_t block)
{
    const struct root *root = root_of_vertex(graph, vertex);
    /* A thread's registers come first, and a place on its stack tells more. */
    uintptr_t place = 0;
    for (size_t i = root->first; !place && i < root->first + root->count; i++)
        place =
            graph->scan.root_pointers[i].block == block ? graph->scan.root_pointers[i].place : 0;
    print_name(stdout, root->name);
    if (place && root->start)
        printf(", at offset %zu", place - root->start);
    else if (place)
        printf(", at 0x%zx", place);
    else if (root->rank == RANK_THREAD)
        printf(", in a register");
    printf("\n%18s %12s %12s  %s\n", "block", "size", "next at", "type");
}

static void print_link(const struct graph *graph, uint32_t block, uint32_t next)
{
    const struct block *blocks = graph->scan.blocks;
    size_t offset =
        next == NO_BLOCK ? 0 : offset_of_pointer(graph->target, &blocks[block], &blocks[next]);
    const char *name = type_of_block(graph, block)->name;
    printf("%#18zx %12zu %12s  ", blocks[block].start, (size_t)blocks[block].size,
           next == NO_BLOCK     ? "-"
           : offset == SIZE_MAX ? "changed"
                                : text_of("+%zu", offset));
    print_line(name ? name : "-");
}

int show_why(struct target *target, uintptr_t address)
{
    struct graph graph = read_graph(target, WHILE_RUNNING);
    const struct block *found =
        bsearch(&address, graph.scan.blocks, graph.block_count, sizeof *found, compare_with_block);
    if (!found) {
        printf("0x%zx is in no live block; --block says more\n", address);
        return STATUS_NO;
    }
    /* From the block back to the root, after a first entry that is no block. */
    uint32_t *chain = graph.order;
    size_t length = 0;
    uint32_t vertex = (uint32_t)(found - graph.scan.blocks);
    for (chain[0] = NO_BLOCK; vertex < graph.block_count; vertex = graph.previous[vertex])
        chain[++length] = vertex;
    print_root(&graph, vertex, chain[length]);
    for (size_t i = length; i; i--) {
        if (i > MOST_LINKS / 2 && length - i == MOST_LINKS / 2) {
            printf("%18s  %zu more blocks\n", "...", i - MOST_LINKS / 2);
            i = MOST_LINKS / 2;
        }
        print_link(&graph, chain[i], chain[i - 1]);
    }
    return root_of_vertex(&graph, vertex)->rank >= RANK_DOUBTFUL ? STATUS_NO : 0;
}
