/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frees what malloc never returned, or gives a size that cannot be the block's. */
#include <sys/mman.h>

#include "misuse/release.h"

/* The third argument is added to a live block's address, modulo 2^64. */
SCENARIO(offset)
{
    release(arguments, (void *)((uintptr_t)victim(arguments) + parse_number(arguments[2])));
}

SCENARIO(flipped_bit)
{
    release(arguments, (void *)((uintptr_t)victim(arguments) ^ 1UL << parse_number(arguments[2])));
}

SCENARIO(address)
{
    victim(arguments);
    release(arguments, (void *)parse_number(arguments[2]));
}

/* The pointer is the first thing that the allocator ever sees. */
SCENARIO(stack_before_any_malloc)
{
    _Alignas(16) char buffer[64] = {0};

    release(arguments, buffer + 16);
}

SCENARIO(stack)
{
    victim(arguments);
    scenario_stack_before_any_malloc(arguments);
}

SCENARIO(global)
{
    static _Alignas(4096) char buffer[8192];

    victim(arguments);
    release(arguments, buffer);
}

/* Mapped between two of the heap's own mappings, where the page map has entries nearby. */
static char *foreign_mapping(char **arguments, int protection)
{
    victim(arguments);
    char *mapping = mmap(NULL, MIB, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapping != MAP_FAILED);
    victim(arguments);
    return mapping;
}

SCENARIO(mapping)
{
    release(arguments, foreign_mapping(arguments, PROT_READ | PROT_WRITE));
}

SCENARIO(unreadable_mapping)
{
    release(arguments, foreign_mapping(arguments, PROT_NONE) + 64 * KIB);
}

SCENARIO(unmapped)
{
    char *mapping = foreign_mapping(arguments, PROT_READ);

    CHECK(munmap(mapping, MIB) == 0);
    release(arguments, mapping + 64 * KIB);
}

SCENARIO(wrong_size)
{
    release_badly(arguments, victim(arguments), parse_number(arguments[2]));
}

SCENARIO(size_just_past_usable)
{
    void *block = victim(arguments);

    release_badly(arguments, block, malloc_usable_size(block) + 1);
}

/* The size is right, even when it is rounded up to the alignment. */
SCENARIO(wrong_alignment)
{
    void *block;

    do
        block = realloc(malloc(80), 64);
    while (is_aligned(block, 64));
    free_aligned_sized(block, 64, 64);
}
