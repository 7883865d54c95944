/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A process has some 65,000 mappings, and the heap must leave most of them to the program. */
#include <errno.h>
#include <stdatomic.h>

#include "support/scenario.h"

enum { GAPS = 20000, BUDGET = 8192, SLACK = 100 };

static void make_gaps(size_t size)
{
    static void *blocks[2 * GAPS];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (!(blocks[i] = malloc(size)))
            skip_test("this process may not have that many addresses");
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        free(blocks[i]);
}

SCENARIO(a_hopeless_request_makes_no_holes)
{
    make_gaps(512 * KIB);
    size_t before = count_mappings();
    CHECK(malloc((size_t)1 << 46) == NULL && errno == ENOMEM);
    CHECK_AT_MOST(count_mappings(), before);
}

SCENARIO(own_mappings_keep_to_the_budget)
{
    size_t before = count_mappings();

    CHECK(mallopt(M_MMAP_THRESHOLD, 32 * KIB) == 1);
    make_gaps(32 * KIB);
    CHECK_AT_MOST(count_mappings(), before + BUDGET + SLACK);
    tcalloc_check_heap();
}

enum { THREADS = 4, STEPS = 30000, SLOTS = 64, MOST_MAPPINGS_PER_SLOT = 8 };

static void *_Atomic slots[SLOTS];

/* What lies between the holes that such a mix makes must not gather. It touches no block. */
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
