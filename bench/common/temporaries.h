/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Large temporaries of varying size, as arithmetic on arrays makes them. A footprint case weighs
 * these rounds, and a cliff times them. */
#ifndef BENCH_TEMPORARIES_H
#define BENCH_TEMPORARIES_H

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

/* The most that a round holds at once, in units of its size. */
#define TEMPORARIES_LIVE 4

static inline size_t temporary_size(uint64_t *random, size_t min, size_t max)
{
    return min + random_below(random, max - min + 1);
}

static inline unsigned char *make_temporary(size_t size)
{
    return memset(checked(malloc(size)), 0x5a, size);
}

/* Calls `at_fullest`, if there is one, before the last frees. Returns a checksum. */
static inline uint64_t round_of_temporaries(size_t size, void (*at_fullest)(void))
{
    unsigned char *first = make_temporary(size);
    unsigned char *second = make_temporary(size);
    free(make_temporary(size));
    unsigned char *joined = make_temporary(2 * size);
    uint64_t sum = size + first[0] + second[0] + joined[2 * size - 1];
    if (at_fullest != NULL)
        at_fullest();
    free(first);
    free(second);
    free(joined);
    return sum;
}

#endif
