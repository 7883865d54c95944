/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fill patterns, and writes to freed blocks. */
#include <unistd.h>

#include "misuse/release.h"

/* Arguments: SIZE BYTE. Reused blocks count as much as fresh ones. */
SCENARIO(new_blocks_hold)
{
    size_t size = parse_number(arguments[0]);
    int byte = (int)parse_number(arguments[1]);

    for (int round = 0; round < 2; round++) {
        void *plain = malloc(size);
        void *aligned = memalign(64, size);

        CHECK(is_filled(opaque(plain), size, byte) && is_filled(opaque(aligned), size, byte));
        free(memset(plain, 1, size));
        free(memset(aligned, 1, size));
    }
}

SCENARIO(grown_tails_hold)
{
    size_t size = parse_number(arguments[0]);
    char *block = filled_block(size, 1);
    size_t usable = malloc_usable_size(block);

    block = realloc(block, 2 * usable);
    CHECK(is_filled(block, size, 1));
    CHECK(is_filled(block + usable, usable, (int)parse_number(arguments[1])));
}

/* The first two words of a freed block are the allocator's. */
SCENARIO(freed_blocks_hold)
{
    size_t size = parse_number(arguments[0]);
    char *block = victim(arguments);

    free(opaque(block));
    CHECK(is_filled(block + 16, size - 16, (int)parse_number(arguments[1])));
}

SCENARIO(calloc_gives_zeroes)
{
    for (size_t size = 1; size <= 2 * SMALL_MAX; size += size % 16 ? 15 : 1) {
        free(filled_block(size, 1));
        void *block = calloc(1, size);
        CHECK(is_filled(block, size, 0));
        free(block);
    }
    for (const size_t *size = tier_sizes; *size; size++) {
        free(filled_block(*size, 1));
        CHECK(is_filled(calloc(*size, 1), *size, 0));
    }
}

SCENARIO(uses_every_usable_byte)
{
    for (const size_t *size = tier_sizes; *size; size++) {
        void *block = malloc(*size);

        free(memset(block, 1, malloc_usable_size(block)));
    }
    tcalloc_check_heap();
}

/* Arguments: SIZE OFFSET. */
static void write_after_free(char **arguments)
{
    char *block = victim(arguments);

    free(opaque(block));
    block[parse_number(arguments[1])] = 'x';
}

SCENARIO(stale_write_then_exit)
{
    write_after_free(arguments);
}

SCENARIO(stale_write_then_check)
{
    write_after_free(arguments);
    tcalloc_check_heap();
    _exit(0);
}

/* Turns over more memory than a quarantine would hold, and skips the check at exit. */
SCENARIO(stale_write_then_reuse)
{
    size_t size = parse_number(arguments[0]);

    write_after_free(arguments);
    for (int round = 0; round < 64; round++)
        chain_free(chain_allocate(size, 8 * MIB));
    _exit(0);
}

SCENARIO(stale_write_then_trim)
{
    write_after_free(arguments);
    malloc_trim(0);
}
