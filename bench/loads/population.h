/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A generated load's live blocks, in the order of their birth. Only the main thread uses this. */
#ifndef BENCH_POPULATION_H
#define BENCH_POPULATION_H

#include "loads/recipe.h"

typedef struct {
    unsigned char *start; /* NULL in the gap that a dead block leaves */
    uint32_t size;
    uint32_t owner; /* the thread that made it */
} block;

typedef struct {
    block *blocks;
    size_t first, end; /* the part of the array that is in use, gaps included */
    size_t count;
} population;

/* The array must have room for every block that will ever be added. */
void population_add(population *all, block newborn);

/* Remove the block that is next to die. There must be one. */
block population_take(population *all, death_order order, uint64_t *random);

#endif
