/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A steady mix of large blocks keeps making holes. What lies between them must not gather. */
#include <stdatomic.h>
#include <stdio.h>

#include "support/scenario.h"

enum { THREADS = 4, STEPS = 30000, SLOTS = 64, MOST_MAPPINGS_PER_SLOT = 8 };

static void *_Atomic slots[SLOTS];

static size_t count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t count = 0;

    CHECK(maps != NULL);
    for (int byte; (byte = getc(maps)) != EOF;)
        count += byte == '\n';
    fclose(maps);
    return count;
}

/* No block is touched, so this needs addresses but hardly any memory. */
static void *replace_blocks(void *index)
{
    uint64_t random = (size_t)index << 32;

    for (size_t i = 0; i < STEPS; i++) {
        bool large = random_below(&random, 4) == 0;
        void *block = malloc(large ? random_size(&random, 19, 26) : random_size(&random, 14, 19));

        CHECK(block != NULL);
        free(atomic_exchange(&slots[random_below(&random, SLOTS)], block));
    }
    return NULL;
}

SCENARIO(mappings_stay_few)
{
    size_t before = count_mappings();

    run_threads(THREADS, replace_blocks);
    tcalloc_check_heap();
    CHECK_AT_MOST(count_mappings(), before + (size_t)SLOTS * MOST_MAPPINGS_PER_SLOT);
}
