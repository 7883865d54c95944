/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sorting the pointers from outside the heap into roots, and naming those. */
#ifndef TC_TOOLS_GRAPH_ROOTS_H
#define TC_TOOLS_GRAPH_ROOTS_H

#include "graph/scan.h"

/*
 * Stacks, and memory that the program manages itself, are full of stale words. So a pointer counts
 * only for a block that no root of an earlier rank leads to.
 */
enum rank { RANK_GLOBAL, RANK_MAPPING, RANK_THREAD, RANK_DOUBTFUL, RANK_LOST, RANKS };

struct root {
    const char *name;
    enum rank rank;
    uintptr_t start; /* from which the places of its pointers are counted; zero for none */
    /* Its pointers, in the scan's list. */
    size_t first, count;
};

/* Reorders the scan's pointers. The roots come in order of rank, with room for two more. */
struct root *named_roots(const struct target *target, struct scan *scan, size_t *count);
/* The same where names are of no use: one root for all threads, and one for all else. */
struct root *plain_roots(struct scan *scan, size_t *count);

#endif
