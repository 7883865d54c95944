/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The roots of a scan for pointers, for the leak check and for the tcalloc command: the process's
 * writable mappings. Left out are the heap, the allocator's records and bins, and the parts of
 * stacks that are not in use.
 */
#ifndef TC_LEAK_ROOTS_H
#define TC_LEAK_ROOTS_H

#include "leak/world.h"
#include "sys/maps.h"
#include "trace/array.h"

/* Fill in the first three, and leave the rest zero. */
struct tc_roots {
    const struct tc_world *world;
    tc_bytes_visitor *visit;
    void *context;
    struct tc_array left_out; /* of ranges, sorted by their starts */
    size_t next;              /* the first of them that does not end before the current mapping */
    long page_states;         /* /proc's pagemap, if it opens */
};

/* Leaves one more range out of the scan to come. */
void tc_roots_leave_out(const char *start, size_t size, void *roots);

/* Visits them. It needs every lock. Fails without /proc or memory. */
bool tc_roots_scan(struct tc_roots *roots);

/* In the child of a process with threads: their stacks still hold what they were using. */
void tc_roots_keep_dead_stacks(void);

#endif
