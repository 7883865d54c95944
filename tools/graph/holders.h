/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The dominator tree, with like blocks drawn together. A holder is a root, or the blocks of one
 * type that one holder keeps alive. What it retains would be lost without it.
 */
#ifndef TC_TOOLS_GRAPH_HOLDERS_H
#define TC_TOOLS_GRAPH_HOLDERS_H

#include "graph/graph.h"

struct holder {
    const struct root *root; /* NULL for blocks */
    bool is_shared;          /* no one root keeps these alive, and `root` is the nearest */
    const struct type *type;
    size_t blocks, bytes; /* its own */
    size_t retained_blocks, retained_bytes;
    uint32_t example; /* its block that retains the most */
    size_t example_bytes;
    /* By their numbers. Holder 0 is the whole heap. Children come with the most retained first. */
    uint32_t parent, first_child, next_sibling;
    uint32_t depth;
};

/* This uses up the graph's edges and chains. */
struct holder *find_holders(struct graph *graph);

const char *holder_in_words(const struct graph *graph, const struct holder *holder);

#endif
