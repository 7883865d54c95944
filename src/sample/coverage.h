/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much the guards cover: counters, and a message when blocks go unguarded. No lock. */
#ifndef TC_SAMPLE_COVERAGE_H
#define TC_SAMPLE_COVERAGE_H

#include "heap/block.h"

struct tc_coverage {
    size_t blocks;    /* guarded and live */
    size_t bytes;     /* their sizes */
    size_t slack;     /* the rest of their open pages */
    size_t unguarded; /* blocks so far that were chosen for a guard and got none */
};

struct tc_coverage tc_coverage_read(void);

void tc_coverage_add(const struct tc_block *block);
void tc_coverage_remove(const struct tc_block *block);

enum tc_miss { TC_MISS_NO_SLOT, TC_MISS_PROFILED };

/* Counts a block that goes unguarded, and says so the first time that it matters. */
void tc_coverage_miss(size_t size, size_t alignment, enum tc_miss why);

#endif
