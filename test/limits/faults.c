/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads that could fault the same memory in again and again. */
#include <malloc.h>
#include <sys/prctl.h>

#include "support/scenario.h"

/* Huge pages would hide the faults. Emulators have none, and refuse. */
static size_t start_counting(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    return page_faults();
}

static char *touch(char *block, size_t size)
{
    CHECK(block != NULL);
    for (size_t offset = 0; offset < size; offset += page_size())
        block[offset] = 1;
    return opaque(block);
}

SCENARIO(refills_one_huge_buffer)
{
    const size_t size = 200 * MIB;

    for (int round = 1; round <= 5; round++) {
        size_t faults = start_counting();

        free(touch(malloc(size), size));
        if (round >= 4)
            CHECK_AT_MOST((page_faults() - faults) * page_size(), size / 10);
    }
}

SCENARIO(resizes_at_random)
{
    enum { BLOCKS = 1000, STEPS = 60000 };
    static char *blocks[BLOCKS];
    uint64_t random = 1;
    size_t faults = 0;
    size_t asked = 0;

    for (size_t step = 0; step < STEPS; step++) {
        char **block = &blocks[random_below(&random, BLOCKS)];
        size_t size = 16 * KIB + random_below(&random, 240 * KIB);

        *block = touch(realloc(*block, size), size);
        if (step % (STEPS / 2) == 0)
            faults = start_counting();
        asked += step >= STEPS / 2 ? size : 0;
    }
    CHECK_AT_MOST((page_faults() - faults) * page_size(), asked / 100);
}

/* Huge pages stay on here, since they are what could fill the gaps. */
SCENARIO(aligns_beyond_the_size)
{
    enum { BLOCKS = 3000 };
    const size_t size = 5 * page_size();
    size_t before = resident_bytes();

    for (size_t i = 0; i < BLOCKS; i++)
        memset(touch(aligned_alloc(64 * page_size(), size), size), 1, size);
    CHECK_AT_MOST(resident_bytes(), before + BLOCKS * size * 9 / 8);
}

/* Arguments: the size. A first-level cache has sets of eight lines, 64 sets to a page. */
SCENARIO(starts_arrays_on_different_lines)
{
    enum { ARRAYS = 24, LINE = 64, SETS = 64, WAYS = 8 };
    size_t size = parse_number(arguments[0]);
    size_t in_set[SETS] = {0};
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    size_t usable = 0;
    char *arrays[ARRAYS];

    for (size_t i = 0; i < ARRAYS; i++) {
        arrays[i] = calloc(1, size);
        CHECK(arrays[i] != NULL && malloc_usable_size(arrays[i]) >= size);
        CHECK_AT_MOST(++in_set[(uintptr_t)arrays[i] / LINE % SETS], (size_t)WAYS);
        usable += malloc_usable_size(arrays[i]);
    }
    CHECK(mallinfo2().uordblks + mallinfo2().hblkhd == before + usable);
    for (size_t i = 0; i < ARRAYS; i++) {
        arrays[i][0] = arrays[i][size - 1] = 1;
        arrays[i] = realloc(arrays[i], 2 * size);
        CHECK(arrays[i] != NULL && arrays[i][0] == 1 && arrays[i][size - 1] == 1);
        free(realloc(arrays[i], size));
    }
    CHECK(mallinfo2().uordblks + mallinfo2().hblkhd == before);
    CHECK((uintptr_t)opaque(aligned_alloc(2 * LINE, size)) % (2 * LINE) == 0);
}

SCENARIO(trims_in_a_loop)
{
    enum { BLOCKS = 100, ROUNDS = 2000 };
    char *blocks[BLOCKS];
    uint64_t random = 1;
    size_t faults = start_counting();

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < BLOCKS; i++)
            blocks[i] = touch(malloc(16 + random_below(&random, KIB)), 1);
        for (size_t i = 0; i < BLOCKS; i++)
            free(blocks[i]);
        malloc_trim(0);
    }
    /* Each round touches some forty pages. */
    CHECK_AT_MOST(page_faults() - faults, (size_t)10 * ROUNDS);

    free(touch(malloc(3 * MIB), 3 * MIB));
    CHECK(malloc_trim(0) == 1);
}
