/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One vertex dominates another if every path to that passes through it. This is Lengauer and
 * Tarjan's algorithm, with no recursion, in time near the number of edges for any graph.
 */
#ifndef TC_TOOLS_GRAPH_DOMINATORS_H
#define TC_TOOLS_GRAPH_DOMINATORS_H

#include <stdint.h>

/* Every vertex can be reached from a root. The roots are the last vertices; nothing points to them.
 */
struct digraph {
    uint32_t vertex_count, first_root;
    /* Both are used up. The first has an entry for each vertex, and one more. */
    uint32_t *first_edge, *edges;
    /* For each root, rising. An edge into what a lower rank reaches does not count. */
    const uint8_t *ranks;
};

/*
 * Both arrays go by places, from 1 to vertex_count, and a dominator's place is an earlier one.
 * Place 0 is above all roots, so it dominates them and what several of them lead to.
 */
struct dominators {
    uint32_t *vertex;
    uint32_t *dominator; /* the place of the nearest */
};

struct dominators find_dominators(const struct digraph *graph);

#endif
