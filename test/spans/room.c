/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* With limit=64m, free memory must never stand in the way of a request. */
#include <errno.h>
#include <unistd.h>

#include "support/scenario.h"

enum { ROUNDS = 8 };

SCENARIO(realloc_grows_into_what_was_dirty)
{
    void *block = malloc(40 * MIB);

    CHECK(block != NULL);
    stamp(block, 40 * MIB, 1);
    free(filled_block(8 * MIB, 1));
    errno = 0;
    block = realloc(block, 60 * MIB);
    CHECK(block != NULL && errno == 0 && has_stamp(block, 40 * MIB, SIZE_MAX, 1));
}

static void *trim(void *unused)
{
    malloc_trim(0);
    return unused;
}

/* Needs a cap above the limit. A span stops counting as dirty as its purge begins. */
SCENARIO(malloc_outwaits_a_purge)
{
    for (int round = 0; round < ROUNDS; round++) {
        chain_free(chain_allocate(30 * MIB, 60 * MIB));
        pthread_t trimmer = start_thread(trim, NULL);
        while (mallinfo2().keepcost > 40 * MIB)
            usleep(50);
        void *block = malloc(48 * MIB);
        CHECK(block != NULL);
        free(block);
        join_thread(trimmer);
    }
}
