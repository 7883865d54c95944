/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shows the effect of glibc's settings. An argument, if there is one, goes to mallopt. */
#include <stdio.h>

#include "support/scenario.h"

static void apply_mallopt(char **arguments, int parameter)
{
    if (arguments[0])
        CHECK(mallopt(parameter, (int)parse_number(arguments[0])) == 1);
}

enum { PERTURB = 0xa5, PERTURB_NEW = 0x5a };

SCENARIO(perturb)
{
    /* Blocks cached before the call must be filled too. */
    free(filled_block(48, 1));
    apply_mallopt(arguments, M_PERTURB);
    for (const size_t *size = tier_sizes; *size; size++) {
        char *block = malloc(*size);

        CHECK(is_filled(opaque(block), *size, PERTURB_NEW));
        free(opaque(block));
        /* Larger blocks may have been purged, and the first two words are the allocator's. */
        if (*size > 32 && *size <= KIB)
            CHECK(is_filled(block + 16, *size - 16, PERTURB));
        CHECK(is_filled(calloc(1, *size), *size, 0));
    }
}

/* Prints the MiB that stay resident after freeing 64 MiB. */
SCENARIO(trim_threshold)
{
    apply_mallopt(arguments, M_TRIM_THRESHOLD);
    size_t before = resident_bytes();
    chain_free(chain_allocate(256 * KIB, 64 * MIB));
    size_t after = resident_bytes();
    printf("%zu\n", after > before ? (after - before) / MIB : 0);
}

/* Prints how many of a 512 KiB and a 2 MiB block have a mapping of their own. */
SCENARIO(mmap_threshold)
{
    apply_mallopt(arguments, M_MMAP_THRESHOLD);
    void *smaller = filled_block(512 * KIB, 1);
    void *larger = filled_block(2 * MIB, 1);
    printf("%zu\n", mallinfo2().hblks);
    free(smaller);
    free(larger);
}

/* With a high threshold, the huge block's pages stay as they are and serve smaller ones. */
SCENARIO(calloc_after_kept_huge_block)
{
    CHECK(mallopt(M_TRIM_THRESHOLD, 256 * MIB) == 1);
    char *huge = filled_block(40 * MIB, 1);
    free(opaque(huge));
    char *block = calloc(1, 8 * MIB);
    CHECK(block >= huge && block < huge + 40 * MIB && is_filled(block, 8 * MIB, 0));
}
