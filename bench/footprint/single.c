/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint cases of one thread. */
#include "footprint/footprint.h"

outcome case_survivors(size_t scale)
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
    outcome result = {rss_mib(), to_mib(live)};
    drop(survivors, count / 1000);
    return result;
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
    drop(blocks, count);
    return (outcome){peak_mib(), to_mib(live)};
}

outcome case_phases(size_t scale)
{
    size_t total = 128 * MIB * scale;
    for (size_t size = 96; size < 3 * MIB; size = size * 5 / 2)
        drop(hold(total / size, size), total / size);
    return (outcome){peak_mib(), to_mib(total + total / 96 * sizeof(void *))};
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
    while (chain != NULL) {
        void **next = *chain;
        free(chain);
        chain = next;
    }
    return (outcome){100 * (peak_mib() / to_mib(live) - 1), to_mib(live)};
}
