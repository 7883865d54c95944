/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Second frees at the place of a slab's last survivor. The arguments are the old and new sizes. */
#include <stdio.h>

#include "recast/scene.h"

#define GENERATION_BYTES (4 * MIB)

static char *made[GENERATION_BYTES / 16];

static void by_free(char *pointer, size_t size)
{
    (void)size;
    free(pointer);
}

/* Returns a slab's only survivor. It lies at the start, and every new block beside it is out. */
static char *lone_survivor(size_t old_size, size_t new_size)
{
    size_t count = GENERATION_BYTES / old_size;
    char *survivor = NULL;

    for (size_t i = 0; i < count; i++)
        made[i] = filled_block(old_size, 1);
    for (size_t i = 0; i < count; i++) {
        if (!is_aligned(made[i], UNIT)) {
            free(made[i]);
            made[i] = NULL;
        }
    }
    tcalloc_thread_flush();
    for (size_t bytes = 0; bytes < 2 * GENERATION_BYTES; bytes += new_size) {
        char *block = filled_block(new_size, 2);
        for (size_t i = 0; !survivor && i < count; i++) {
            if (made[i] && (uintptr_t)block - (uintptr_t)made[i] < UNIT)
                survivor = made[i];
        }
    }
    CHECK(survivor != NULL);
    return survivor;
}

static void must_be_a_double_free(char *block, size_t size)
{
    char expected[100];
    const char *report = report_of(by_free, block, size);

    snprintf(expected, sizeof expected, "double free of %p (%zu-byte block)", (void *)block, size);
    if (!strstr(report, expected))
        fprintf(stderr, "no '%s' in: %s", expected, report);
    CHECK(strstr(report, expected));
}

/* The new size must leave a page unused at the slab's end. That page alone is then purged. */
SCENARIO(frees_the_last_survivor_twice_after_a_trim)
{
    size_t old_size = parse_number(arguments[0]), new_size = parse_number(arguments[1]);
    char *survivor = lone_survivor(old_size, new_size);

    malloc_trim(0);
    /* A free that finds no room in its bin goes the slow way. */
    opaque(malloc(new_size));
    free(opaque(survivor));
    must_be_a_double_free(survivor, old_size);
}

SCENARIO(frees_the_block_in_a_survivors_place_twice)
{
    size_t old_size = parse_number(arguments[0]), new_size = parse_number(arguments[1]);
    char *place = lone_survivor(old_size, new_size);

    free(opaque(place));
    for (size_t bytes = 0; malloc(new_size) != place; bytes += new_size)
        CHECK(bytes < GENERATION_BYTES);
    free(opaque(place));
    must_be_a_double_free(place, new_size);
}
