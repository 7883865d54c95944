/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint cases of one thread. */
#include "footprint/footprint.h"

#include <malloc.h>
#include <stdbool.h>
#include <string.h>

static outcome leave_survivors(size_t scale, bool trim)
{
    size_t count = 500000 * scale;
    size_t live = 0;
    void **survivors = checked(malloc(count / 1000 * sizeof *survivors));
    void **blocks = checked(malloc(count * sizeof *blocks));
    uint64_t random = random_seed(0);
    for (size_t i = 0; i < count; i++) {
        size_t size = 32 + random_below(&random, KIB - 31);
        blocks[i] = written(size);
        live += i % 1000 == 0 ? size : 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (i % 1000 == 0)
            survivors[i / 1000] = blocks[i];
        else
            free(blocks[i]);
    }
    free(blocks);
    light_work();
    if (trim)
        malloc_trim(0);
    outcome result = memory_outcome(weigh(), to_mib(live));
    drop(survivors, count / 1000);
    return result;
}

outcome case_survivors(size_t scale)
{
    return leave_survivors(scale, false);
}

outcome case_survivors_trim(size_t scale)
{
    outcome left = leave_survivors(scale, true);
    return plain_outcome(left.held_value - left.value, 0);
}

outcome case_calloc_again(size_t scale)
{
    size_t size = 120 * MIB * scale;
    for (int i = 0; i < 6; i++) {
        void *block = memset(checked(calloc(1, size)), 0x5a, size);
        weigh();
        free(block);
    }
    return memory_outcome(weigh_peak(), to_mib(size));
}

outcome case_tiny(size_t scale)
{
    size_t count = 4000000 * scale;
    size_t live = count * sizeof(void *);
    void **blocks = checked(malloc(live));
    for (size_t i = 0; i < count; i++) {
        size_t size = 16 + i % 7 * 8;
        blocks[i] = written(size);
        live += size;
    }
    weigh();
    drop(blocks, count);
    return memory_outcome(weigh_peak(), to_mib(live));
}

outcome case_phases(size_t scale)
{
    size_t total = 128 * MIB * scale;
    for (size_t size = 96; size < 3 * MIB; size = size * 5 / 2) {
        void **blocks = hold(total / size, size);
        weigh();
        drop(blocks, total / size);
    }
    return memory_outcome(weigh_peak(), to_mib(total + total / 96 * sizeof(void *)));
}

/* 10 GiB, with the same share of the bytes in each doubling from 256 B to 16 MiB. The blocks are
 * chained through their first words. The value is the overhead in per cent. */
outcome case_heap(size_t scale)
{
    static size_table sizes;
    size_t live = 0;
    void **chain = NULL;
    fill_sizes(&sizes, INVERSE_SQUARE, 256, 16 * MIB);
    for (size_t i = 0; live < 10240 * MIB * scale; i++) {
        void **block = (void **)touch_pages(malloc(size_at(&sizes, i)), size_at(&sizes, i), i);
        *block = chain;
        chain = block;
        live += size_at(&sizes, i);
    }
    weigh();
    while (chain != NULL) {
        void **next = *chain;
        free(chain);
        chain = next;
    }
    memory_use peak = weigh_peak();
    double mib = to_mib(live);
    return (outcome){100 * (peak.rss / mib - 1), 100 * (peak.held / mib - 1), mib};
}
