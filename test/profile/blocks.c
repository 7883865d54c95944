/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What must hold for sampled and guarded blocks as it does for all others. */
#include "profile/api.h"

#include <errno.h>

static int find_size(const struct tcalloc_block *block, void *wanted)
{
    struct tcalloc_block *found = wanted;

    if (block->address == found->address)
        found->size = block->size;
    return 0;
}

static void check_block(char *block, size_t size)
{
    struct tcalloc_block found = {.address = block};
    size_t usable = malloc_usable_size(block);

    CHECK(usable >= size && usable <= 2 * size + 16);
    CHECK(tcalloc_remaining_bytes(block) >= usable && tcalloc_remaining_bytes(block) < SIZE_MAX);
    CHECK(tcalloc_remaining_bytes(block + usable - 1) >= 1);
    CHECK(tcalloc_heap_walk(find_size, &found) == 0 && found.size == usable);
}

/* Sampled small blocks take their spans from the cache, where a shrunken large block may lie. */
SCENARIO(reuses_shrunken_blocks)
{
    for (int round = 0; round < 100; round++) {
        free(realloc(filled_block(100 * KIB, 1), SMALL_MAX + 1));
        char *block = aligned_alloc(4 * KIB, SMALL_MAX);
        CHECK(block && is_aligned(block, 4 * KIB) && malloc_usable_size(block) == SMALL_MAX);
        free(block);
        free(opaque(malloc(100 * KIB)));
    }
    tcalloc_check_heap();
}

SCENARIO(every_call)
{
    size_t before = bytes_in_use();

    for (const size_t *size = tier_sizes; *size; size++) {
        char *block = calloc(1, *size);

        CHECK(block && is_filled(block, *size < MIB ? *size : MIB, 0));
        CHECK(bytes_in_use() >= before + *size);
        check_block(block, *size);
        stamp(block, *size, 1);
        CHECK(realloc(opaque(block), opaque_size(SIZE_MAX / 2)) == NULL && errno == ENOMEM);
        block = realloc(block, 2 * *size + 1);
        CHECK(block && has_stamp(block, *size, *size, 1));
        check_block(block, 2 * *size + 1);
        free_sized(block, 2 * *size + 1);

        block = aligned_alloc(256, *size);
        CHECK(block && is_aligned(block, 256));
        tcalloc_check_heap();
        free_aligned_sized(block, 256, *size);
        CHECK(bytes_in_use() == before);
    }
}

SCENARIO(meets_debug_mode)
{
    static void *volatile *volatile holder;

    holder = malloc(100);
    tcalloc_debug_begin();
    holder[5] = malloc(10);
    CHECK(tcalloc_check_leaks() == 0);
    holder = realloc((void *)holder, 5000);
    tcalloc_debug_end();
    free(holder[5]);
    free((void *)holder);
    tcalloc_check_heap();
}
