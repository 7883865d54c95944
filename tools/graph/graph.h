/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The graph of pointers. Its vertices are the blocks, and then the roots. The last two roots stand
 * for nothing in the target, and reach all that no other does. One points to the blocks that a
 * pointer to their end may hold, and the other to those that are lost directly.
 */
#ifndef TC_TOOLS_GRAPH_GRAPH_H
#define TC_TOOLS_GRAPH_GRAPH_H

#include "graph/roots.h"

struct graph {
    const struct target *target;
    struct scan scan;
    struct types types;
    uint32_t block_count, vertex_count;
    struct root *roots;
    /* Each block's predecessor on a shortest chain from a root of the earliest rank that has one.
     */
    uint32_t *previous;
    /* The vertices in an order in which each follows its predecessor. The lost ones come last. */
    uint32_t *order;
    uint32_t first_doubtful, first_lost; /* the places of the last two roots in that order */
};

/* A scan of a stopped process is for finding what is lost, so its roots get no names. */
struct graph read_graph(struct target *target, enum scan_manner manner);

static inline const struct root *root_of_vertex(const struct graph *graph, uint32_t vertex)
{
    return &graph->roots[vertex - graph->block_count];
}

static inline const struct type *type_of_block(const struct graph *graph, uint32_t block)
{
    return &graph->types.list[graph->types.of_kind[graph->scan.blocks[block].kind]];
}

/* On a terminal, and for a graph that is large enough to keep the user waiting. */
void show_step(const struct graph *graph, const char *text);

#endif
