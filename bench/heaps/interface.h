/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The heaps of whichever library serves malloc. They are looked up at run time, so the program
 * builds with none of those libraries. */
#ifndef BENCH_INTERFACE_H
#define BENCH_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *(*allocate)(void *handle, size_t size);
    void *handle;
    void *whole;    /* mimalloc's heap, of which the handle may be this thread's part */
    unsigned arena; /* jemalloc's */
} heap;

typedef struct {
    const char *name;
    void (*create)(heap *made);
    void (*reset)(heap *used);
    void (*destroy)(heap *used);
    bool frees_each_block; /* the library has no heaps */
} heap_interface;

const heap_interface *find_heap_interface(void);

#endif
