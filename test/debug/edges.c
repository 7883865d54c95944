/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the tail zone, a block's room and the quarantine end. */
#include "debug/catch.h"

/* The size leaves most of a page spare. */
SCENARIO(longest_tail_zone)
{
    const size_t size = 40 * KIB;

    catch_reports();
    for (size_t offset = size; offset < size + 256; offset++) {
        char *block = opaque(malloc(size));

        block[offset] ^= 1;
        free(opaque(block));
        CHECK(caught(TCALLOC_OVERFLOW, block, size, (ptrdiff_t)offset));
    }
}

/* Blocks of these sizes grow in place while they have room. */
SCENARIO(growth_spares_the_tail_zone)
{
    char *block = NULL;

    catch_reports();
    for (size_t size = 5000; size < 9000; size++) {
        block = opaque(realloc(block, size));
        block[size + 7] ^= 1;
        CHECK(realloc(opaque(block), size) == block);
        CHECK(caught(TCALLOC_OVERFLOW, block, size, (ptrdiff_t)size + 7));
    }
    free(block);
}

/* For quarantine=0. A neighbour keeps the slab, and so the record, in use. */
SCENARIO(double_free_after_the_quarantine)
{
    catch_reports();
    for (size_t size = 100; size < MIB; size *= 30) {
        void *neighbour = malloc(size);
        void *block = malloc(size);

        free(opaque(block));
        free(opaque(block));
        CHECK(caught(TCALLOC_DOUBLE_FREE, block, size, 0));
        free(neighbour);
    }
}

/* For a limit that holds one such block, and a quarantine that would hold two. */
SCENARIO(quarantine_yields_to_a_shortage)
{
    for (int round = 0; round < 2; round++)
        free(filled_block(10 * MIB, 1));
}
