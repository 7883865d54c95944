/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The soft limit. Each scenario prints a figure, for runs with and without it to be compared. */
#include <stdio.h>
#include <unistd.h>

#include "options/options.h"

static void print_mib(size_t bytes)
{
    printf("%zu\n", bytes / MIB);
}

/* Arguments: MiB that stay, MiB that come and go, and the size of their blocks. */
static void work_in_rounds(char **arguments, int rounds)
{
    for (int round = 0; round < rounds; round++)
        chain_free(chain_allocate(parse_number(arguments[2]), parse_number(arguments[1]) * MIB));
}

SCENARIO(resident_after_rounds)
{
    size_t before = resident_bytes();

    chain_allocate(MIB, parse_number(arguments[0]) * MIB);
    work_in_rounds(arguments, 3);
    print_mib(resident_bytes() - before);
}

SCENARIO(refaulted_in_later_rounds)
{
    chain_allocate(MIB, parse_number(arguments[0]) * MIB);
    work_in_rounds(arguments, 4);
    size_t before = read_stats().refaulted;
    work_in_rounds(arguments, 20);
    print_mib(read_stats().refaulted - before);
}

/* Argument: MiB that stay. */
SCENARIO(cached_beside)
{
    chain_allocate(MIB, parse_number(arguments[0]) * MIB);
    for (size_t size = 512; size <= 256 * KIB; size += size / 8) {
        for (int round = 0; round < 8; round++)
            chain_free(chain_allocate(size, size > SMALL_MAX ? 8 * size : 256 * KIB));
    }
    print_mib(read_stats().cached);
}

/* No slab empties, so there is no dirty span to purge. */
SCENARIO(resident_with_survivors)
{
    static void *blocks[96 * KIB];
    size_t before = resident_bytes();

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = filled_block(KIB, 1);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (i % 64)
            free(blocks[i]);
    if (page_size() > 4 * KIB)
        skip_test("a slab has too few pages here");
    set_option(arguments[0]);
    print_mib(resident_bytes() - before);
    tcalloc_check_heap();
}
