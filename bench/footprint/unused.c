/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cases in which the program asks for more than it goes on to use. */
#include "footprint/footprint.h"

#include <string.h>

static void fill(void *block, size_t size)
{
    memset(checked(block), 0x5a, size);
}

/* The blocks of these cases stay until the process exits.
 * NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* A dense heap of small blocks says nothing of how a large table will be used. */
outcome case_sparse_calloc(size_t scale)
{
    size_t size = 256 * MIB * scale;
    for (size_t i = 0; i < 2000000 * scale; i++)
        written(100);
    memory_use before = weigh();
    char *table = checked(calloc(1, size));
    for (size_t offset = 0; offset < size; offset += 2 * MIB)
        table[offset] = 1;
    memory_use after = weigh();
    return memory_outcome((memory_use){after.rss - before.rss, after.held - before.held},
                          to_mib(size / (2 * MIB) * PAGE_STRIDE));
}

outcome case_part_used_256k(size_t scale)
{
    size_t live = 0;
    uint64_t random = random_seed(0);
    for (size_t i = 0; i < 4000 * scale; i++) {
        size_t used = random_below(&random, 10) == 0 ? 256 * KIB : 4 * KIB;
        fill(malloc(256 * KIB), used);
        live += used;
    }
    return memory_outcome(weigh_peak(), to_mib(live));
}

static outcome use_part(size_t count, size_t size, size_t used)
{
    for (size_t i = 0; i < count; i++)
        fill(malloc(size), used);
    return memory_outcome(weigh_peak(), to_mib(count * used));
}

outcome case_part_used_1m(size_t scale)
{
    return use_part(500 * scale, MIB, 700 * KIB);
}

outcome case_part_used_8k(size_t scale)
{
    return use_part(50000 * scale, 8 * KIB, 100);
}

/* As a program that reads into a generous buffer, and then trims it to what came. */
static outcome shrink(size_t count, size_t size, size_t kept)
{
    for (size_t i = 0; i < count; i++)
        fill(realloc(checked(malloc(size)), kept), kept);
    return memory_outcome(weigh_peak(), to_mib(count * kept));
}

outcome case_shrink_to_fit(size_t scale)
{
    const size_t small = 64;
    size_t live = 0;
    uint64_t random = random_seed(0);
    for (size_t i = 0; i < 8000 * scale; i++) {
        size_t got = 5000 + random_below(&random, 10001);
        void *buffer = malloc(16 * KIB);
        fill(buffer, got);
        checked(realloc(buffer, got));
        written(small);
        live += got + small;
    }
    return ratio_outcome(weigh_peak(), to_mib(live));
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

outcome case_shrink_small(size_t scale)
{
    return shrink(50000 * scale, 4096, 2100);
}

outcome case_shrink_huge(size_t scale)
{
    return shrink(10000 * scale, 40 * MIB, 17000);
}
