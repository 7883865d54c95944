/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cap on dirty memory must hold as the last free returns: there may be no later call. */
#include <stdatomic.h>
#include <unistd.h>

#include "support/scenario.h"

enum { BLOCKS = 96, ROUNDS = 8, AUDITS = 4 };

/* The least cap, and what the spaces may gain before a review is due. */
#define MOST_DIRTY (40 * MIB)

static void *blocks[BLOCKS];
static atomic_bool auditing;

/* Pages count as dirty whether they were touched or not. */
static void allocate_blocks(void)
{
    malloc_trim(0);
    for (size_t i = 0; i < BLOCKS; i++)
        CHECK((blocks[i] = malloc(MIB)) != NULL);
}

static void free_blocks(void)
{
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
}

static void *huge_block_with_dirty_memory_under_its_cap(void)
{
    void *huge = malloc(8 * MIB * BLOCKS);

    CHECK(huge != NULL);
    allocate_blocks();
    free_blocks();
    return huge;
}

SCENARIO(cap_falls_with_a_huge_block)
{
    free(huge_block_with_dirty_memory_under_its_cap());
    CHECK_AT_MOST(mallinfo2().keepcost, MOST_DIRTY);

    CHECK(opaque(realloc(huge_block_with_dirty_memory_under_its_cap(), MIB)) != NULL);
    CHECK_AT_MOST(mallinfo2().keepcost, MOST_DIRTY);
}

static void *hold_every_lock(void *unused)
{
    auditing = true;
    for (int i = 0; i < AUDITS; i++)
        tcalloc_check_heap();
    return unused;
}

SCENARIO(cap_covers_frees_that_find_the_lock_held)
{
    for (int round = 0; round < ROUNDS; round++) {
        allocate_blocks();
        auditing = false;
        pthread_t auditor = start_thread(hold_every_lock, NULL);
        while (!auditing)
            usleep(50);
        free_blocks();
        join_thread(auditor);
        CHECK_AT_MOST(mallinfo2().keepcost, MOST_DIRTY);
    }
}
