/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads that make a generated load's calls, one batch at a time. Thread 0 is the main one. */
#ifndef BENCH_CREW_H
#define BENCH_CREW_H

#include "loads/population.h"

#include <stdbool.h>

/* A block to free, or one to make, whose start the thread fills in. */
typedef struct {
    block subject;
    uint8_t thread;
    uint8_t calls; /* a call_kind, but not MIXED */
    uint8_t touched_percent;
    uint8_t tag; /* written to a new block's first byte, and read back from a dead one's */
    bool is_free;
} task;

void crew_start(size_t threads);

/* Returns when all are done. If several threads have tasks, all frees come before all
 * allocations, so that the live bytes do not depend on which thread runs faster. */
void crew_run(task *tasks, size_t count);

#endif
