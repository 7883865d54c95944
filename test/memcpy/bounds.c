/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* tcalloc_remaining_bytes, at every kind of address. */
#include "support/queries.h"

#include <sys/mman.h>

static void check_block(char *block)
{
    size_t size = malloc_usable_size(block);
    size_t step = size <= SMALL_MAX ? 1 : 1021;
    for (size_t offset = 0; offset < size; offset += step)
        CHECK(tcalloc_remaining_bytes(block + offset) == size - offset);
    CHECK(!size || tcalloc_remaining_bytes(block + size - 1) == 1);
}

SCENARIO(remaining_in_blocks)
{
    /* Enough of each size to reach the end of a slab. */
    for (size_t size = 1; size <= SMALL_MAX; size += 1 + size / 9) {
        for (size_t total = 0; total < 260 * KIB; total += size + 16)
            check_block(malloc(size));
    }
    char *resized = NULL;
    for (const size_t *size = tier_sizes; *size; size++) {
        check_block(calloc(1, *size));
        check_block(memalign(8 * KIB, *size % MIB));
        check_block(resized = realloc(resized, *size));
    }
    check_block(realloc(resized, 100000));
}

SCENARIO(remaining_elsewhere)
{
    static char global;
    char local = 0;
    char *huge = calloc(1, 512 * MIB);
    char *small = malloc(48);
    char *mapped = mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* The last of these shares a slab's entry in the slab map. */
    const void *others[] = {NULL,   (void *)1, (void *)-1,       &global,
                            &local, mapped,    mapped + MIB - 1, small + ((size_t)1 << 50)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(tcalloc_remaining_bytes(others[i]) == SIZE_MAX);
    CHECK(tcalloc_remaining_bytes(huge + 511 * MIB) < MIB + 64 * KIB);
    free(small);
    free(opaque(huge));
}

SCENARIO(remaining_is_exact)
{
    for (const size_t *size = tier_sizes; *size; size++) {
        tcalloc_debug_begin();
        char *block = calloc(1, *size);
        tcalloc_debug_end();
        CHECK(tcalloc_remaining_bytes(block) == *size);
        CHECK(tcalloc_remaining_bytes(block + *size) == 0);
        CHECK(tcalloc_remaining_bytes(block - 1) == 0);
        const char *stale = opaque(block);
        free(block);
        CHECK(*size > SMALL_MAX || tcalloc_remaining_bytes(stale) == 0);
    }
    /* Ordinary blocks take the same places, where the ledger still has records. */
    malloc_trim(0);
    for (const size_t *size = tier_sizes; *size; size++)
        check_block(calloc(1, *size + 24));
}
