/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* realloc and reallocarray. */
#include <sys/mman.h>

#include "abi/suite.h"

ABI_SUITE(resize);

static void *stamped_block(size_t size)
{
    void *block = malloc(size);

    cr_assert_not_null(block);
    stamp(block, size, size);
    return block;
}

static bool stays_in_place(void *block, size_t size)
{
    return realloc(opaque(block), size) == block;
}

static void skip_in_debug_build(void)
{
    if (TC_DEBUG_DEFAULT)
        cr_skip_test("debug mode may move a block to expose stale pointers");
}

Test(resize, contents_survive_between_any_two_tiers)
{
    for (const size_t *from = tier_sizes; *from; from++) {
        for (const size_t *to = tier_sizes; *to; to++) {
            void *block = realloc(stamped_block(*from), *to);

            cr_assert(block && is_aligned(block, 16) && malloc_usable_size(block) >= *to);
            cr_assert(has_stamp(block, *from, *to, *from), "from %zu to %zu", *from, *to);
            stamp(block, *to, 0);
            free(block);
        }
    }
}

Test(resize, size_zero_frees_and_gives_null)
{
    size_t before = bytes_in_use();
    bool all_null = true;

    for (const size_t *size = tier_sizes; *size; size++)
        all_null &= !realloc(malloc(*size), 0) && !reallocarray(malloc(*size), 0, 8);
    cr_assert_leq(bytes_in_use(), before + 512);
    cr_assert(all_null);
}

Test(resize, failure_keeps_the_block)
{
    for (const size_t *size = tier_sizes; *size; size++) {
        void *block = stamped_block(*size);

        for (const size_t *impossible = impossible_sizes; *impossible; impossible++)
            assert_refused(realloc(opaque(block), opaque_size(*impossible)), ENOMEM);
        assert_refused(reallocarray(opaque(block), opaque_size(1UL << 63), 2), ENOMEM);
        cr_assert(has_stamp(block, *size, *size, *size));
        free(block);
    }
}

Test(resize, growing_to_the_usable_size_does_not_move)
{
    for (const size_t *size = tier_sizes; *size; size++) {
        void *block = malloc(*size);
        void *aligned = memalign(4096, *size);

        cr_assert(stays_in_place(block, *size), "size %zu", *size);
        cr_assert(stays_in_place(block, malloc_usable_size(block)), "size %zu", *size);
        cr_assert(stays_in_place(aligned, malloc_usable_size(aligned)), "size %zu", *size);
        free(block);
        free(aligned);
    }
}

Test(resize, the_bytes_up_to_the_usable_size_move_too)
{
    for (const size_t *size = tier_sizes; *size; size++) {
        void *block = malloc(*size);
        size_t usable = malloc_usable_size(block);

        stamp(block, usable, 7);
        block = realloc(block, usable * 2);
        cr_assert(has_stamp(block, usable, usable, 7), "size %zu", *size);
        free(block);
    }
}

Test(resize, a_medium_block_shrinks_and_grows_back_in_place)
{
    skip_in_debug_build();
    void *block = stamped_block(4 * MIB);

    cr_assert(stays_in_place(block, MIB));
    cr_assert_lt(malloc_usable_size(block), 2 * MIB);
    cr_assert(stays_in_place(block, 3 * MIB));
    cr_assert(has_stamp(block, 4 * MIB, MIB, 4 * MIB));
}

Test(resize, a_huge_block_shrinks_in_place_and_returns_its_tail)
{
    skip_in_debug_build();
    void *block = filled_block(96 * MIB, 1);
    size_t before = resident_bytes();

    cr_assert(stays_in_place(block, 40 * MIB));
    cr_assert_lt(resident_bytes(), before - 48 * MIB);
    cr_assert(is_filled(block, 40 * MIB, 1));
}

/* A copy would touch the pages that the program never did. */
Test(resize, a_huge_block_grows_without_a_copy)
{
    skip_in_debug_build();
    size_t before = resident_bytes();
    char *block = malloc(128 * MIB);

    block[0] = 1;
    block = realloc(block, 512 * MIB);
    cr_assert(block && block[0] == 1);
    cr_assert_lt(resident_bytes(), before + 16 * MIB);
}

/* Advice on a part splits the mapping, and mremap then refuses it. */
Test(resize, a_huge_block_with_a_split_mapping_still_grows)
{
    char *block = stamped_block(40 * MIB);
    char *middle = block + MIB - (uintptr_t)block % page_size();

    cr_assert_eq(madvise(middle, page_size(), MADV_DONTDUMP), 0);
    block = realloc(block, 80 * MIB);
    cr_assert(block && has_stamp(block, 40 * MIB, 40 * MIB, 40 * MIB));
    free(block);
}

Test(resize, shrinking_far_gives_up_the_room)
{
    for (const size_t *size = tier_sizes; *size; size++)
        cr_assert_leq(malloc_usable_size(realloc(malloc(*size), 8)), 256, "size %zu", *size);
}

Test(resize, reallocarray_multiplies)
{
    void *block = reallocarray(stamped_block(100), 300, 7);

    cr_assert_geq(malloc_usable_size(block), 2100);
    cr_assert(has_stamp(block, 100, 100, 100));
}
