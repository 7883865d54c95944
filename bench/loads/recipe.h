/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A generated load's recipe, which follows from its seed alone. */
#ifndef BENCH_RECIPE_H
#define BENCH_RECIPE_H

#include "common/util.h"

#define MAX_PHASES 6
#define MAX_FIXED_SIZES 4
#define MAX_LOAD_THREADS 8
/* A phase ends early at this many, which keeps one of tiny blocks quick. */
#define MAX_BLOCKS_PER_PHASE 600000

typedef enum { AT_RANDOM, OLDEST_FIRST, NEWEST_FIRST } death_order;

/* GROW and SHRINK reach the size by realloc. MIXED draws one of the others for each block. */
typedef enum { MALLOC, CALLOC, GROW, SHRINK, ALIGNED, MIXED } call_kind;

/* Who frees a block: the thread that made it, the next one, or any. */
typedef enum { OWNER, NEIGHBOUR, ANYONE } freer_kind;

/* A phase allocates `made_bytes`, freeing blocks in its order of death to keep at most
 * `live_bytes`. Then it frees on in that order, until only the survivors' share is left. Survivors
 * die in later phases as any other block does. */
typedef struct {
    size_t fixed_count; /* or zero, for sizes from min to max, with each doubling as likely */
    size_t fixed[MAX_FIXED_SIZES];
    size_t min, max;
    size_t live_bytes, made_bytes;
    death_order order;
    size_t surviving_percent;
    call_kind calls;
    size_t touched_percent;            /* of each block, from its start */
    size_t first_thread, thread_count; /* those that allocate, counted round the load's threads */
    freer_kind freer;
} phase;

typedef struct {
    size_t threads, phase_count;
    phase phases[MAX_PHASES];
    uint64_t random; /* the state from which the blocks are drawn */
} recipe;

recipe draw_recipe(uint64_t seed);
size_t draw_size(const phase *stage, uint64_t *random);

/* One line of key=value words for the load, and one for each phase. */
void print_recipe(const recipe *load);

#endif
