/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of the scan (graph/scan.h) that runs in the reader. */
#ifndef TC_TOOLS_GRAPH_SCANNER_H
#define TC_TOOLS_GRAPH_SCANNER_H

#include "graph/scan.h"

/* How many of each the arrays can take. `pointers` is for the edges and the roots' together. */
struct room {
    size_t blocks, pointers, extents;
};

struct scan_question {
    const struct target *target;
    struct room room;
    enum scan_manner manner;
};

/* Places the arrays in the reader's result, and gives the size of that. */
struct scan lay_out_scan(void *memory, struct room room, size_t *size);

/* For a struct job. */
bool prepare_scan(struct target *target, const void *question);
void scan_in_reader(void *result, const void *question);

#endif
