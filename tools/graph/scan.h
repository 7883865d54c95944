/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The scan: the reader lists the live blocks, the pointers between them, and the pointers to them
 * from the roots. As in the leak check, any aligned word counts that points into a block, or just
 * past one where no other starts.
 */
#ifndef TC_TOOLS_GRAPH_SCAN_H
#define TC_TOOLS_GRAPH_SCAN_H

#include "census.h"

#include "stats/formats.h"

#define NO_BLOCK UINT32_MAX

struct block {
    uintptr_t start;
    uint64_t size : 64 - KIND_BITS;
    uint64_t kind : KIND_BITS;
};

/* In place of a thread's id. */
enum { IN_NO_THREAD = 0, IN_EPOLL = -1, EXPECTED_LEAK = -2 };

struct root_pointer {
    uintptr_t place; /* zero if it is not in memory */
    uint32_t block;
    int32_t thread; /* whose stack or register holds it */
};

/* From what may be a module's data to memory that the program manages itself. */
struct foreign_pointer {
    uintptr_t value, place;
};

#define MOST_FOREIGN_POINTERS ((size_t)1 << 20)

/* A span of the heap. */
struct extent {
    uintptr_t start;
    size_t size;
    size_t released; /* the part that the kernel has back */
};

/* What the reader leaves besides the arrays. */
struct findings {
    size_t blocks, edges, root_pointers, foreign_pointers, extents;
    bool overflowed;
    size_t threads_moving, threads_in_allocator;
    struct tc_figures figures;
    struct census census;
};

/* Its arrays have room to spare, for the roots to be added as vertices. */
struct scan {
    struct findings *found;
    struct block *blocks; /* in order of address */
    uint32_t
        *first_edge; /* block i points to edges[first_edge[i]] up to edges[first_edge[i + 1]] */
    uint32_t *edges;
    struct root_pointer *root_pointers;
    struct foreign_pointer *foreign_pointers;
    struct extent *extents; /* in order of address */
    double seconds;         /* that it took, and for which the process was stopped if it was */
};

enum scan_manner { WHILE_RUNNING, WHILE_STOPPED };

/* Every count and index in it has been checked. It lasts until the next reading. */
struct scan scan_heap(struct target *target, enum scan_manner manner);

#endif
