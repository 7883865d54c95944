/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* malloc, calloc and the frees. */
#include <sys/mman.h>

#include "abi/suite.h"

ABI_SUITE(allocate);

Test(allocate, size_zero_gives_unique_blocks)
{
    void *blocks[] = {malloc(0),
                      malloc(0),
                      calloc(0, 8),
                      calloc(8, 0),
                      realloc(NULL, 0),
                      memalign(64, 0),
                      aligned_alloc(64, 0),
                      valloc(0),
                      pvalloc(0),
                      reallocarray(NULL, 0, 0)};

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        cr_assert(blocks[i] && is_aligned(blocks[i], 16), "block %zu", i);
        for (size_t j = 0; j < i; j++)
            cr_assert_neq(blocks[i], blocks[j]);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

/* Both blocks are written to their usable ends, so an overlap would show. */
static bool serves_two_blocks(size_t size)
{
    void *first = malloc(size);
    void *second = malloc(size);

    if (!first || !second || !is_aligned(first, 16) || !is_aligned(second, 16))
        return false;
    size_t first_size = malloc_usable_size(first);
    size_t second_size = malloc_usable_size(second);
    memset(first, 1, first_size);
    memset(second, 2, second_size);
    bool intact = is_filled(first, first_size, 1);
    free(first);
    intact = intact && is_filled(second, second_size, 2);
    free(second);
    return intact && first_size >= size && second_size >= size;
}

Test(allocate, every_small_size_is_aligned_and_usable_to_its_end)
{
    size_t size = 0;

    while (size <= SMALL_MAX + 64 && serves_two_blocks(size))
        size++;
    cr_assert_gt(size, SMALL_MAX + 64, "size %zu", size);
}

Test(allocate, every_tier_is_aligned_and_usable_to_its_end)
{
    for (const size_t *size = tier_sizes; *size; size++)
        cr_assert(serves_two_blocks(*size), "size %zu", *size);
}

Test(allocate, impossible_sizes_give_enomem)
{
    for (const size_t *size = impossible_sizes; *size; size++) {
        assert_refused(malloc(opaque_size(*size)), ENOMEM);
        assert_refused(calloc(1, opaque_size(*size)), ENOMEM);
        assert_refused(calloc(opaque_size(*size), 1), ENOMEM);
        assert_refused(realloc(NULL, opaque_size(*size)), ENOMEM);
    }
}

Test(allocate, sizes_beyond_32_bits_do_not_wrap)
{
    size_t size = ((size_t)1 << 32) + 16;

    if (TC_DEBUG_DEFAULT)
        cr_skip_test("debug mode would fill 4 GiB");
    char *block = malloc(size);
    if (!block)
        cr_skip_test("the kernel refuses 4 GiB");
    cr_assert_geq(malloc_usable_size(block), size);
    block[0] = block[size - 1] = 1;
    free(block);
}

Test(allocate, overflowing_products_give_enomem)
{
    static const size_t factors[][2] = {
        {SIZE_MAX, 2}, {SIZE_MAX, SIZE_MAX}, {1UL << 32, 1UL << 32}, {(1UL << 63) + 8, 2}};

    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        assert_refused(calloc(opaque_size(factors[i][0]), factors[i][1]), ENOMEM);
        assert_refused(reallocarray(NULL, opaque_size(factors[i][0]), factors[i][1]), ENOMEM);
    }
}

static bool calloc_clears_a_dirty_block(size_t size)
{
    free(filled_block(size, 0xff));
    void *block = calloc(1, size);
    bool cleared = block && is_filled(block, size, 0);
    free(block);
    return cleared;
}

Test(allocate, calloc_clears_reused_memory)
{
    for (size_t size = 16; size <= 2 * SMALL_MAX; size += 16)
        cr_assert(calloc_clears_a_dirty_block(size) && calloc_clears_a_dirty_block(size + 1),
                  "size %zu", size);
    for (const size_t *size = tier_sizes; *size; size++)
        cr_assert(calloc_clears_a_dirty_block(*size), "size %zu", *size);
}

/* The kernel refuses to purge locked pages, so they keep their contents. */
Test(allocate, calloc_clears_memory_that_a_trim_could_not_purge)
{
    void *block = filled_block(MIB, 0xff);

    if (mlock(block, MIB) != 0)
        cr_skip_test("mlock is not allowed");
    free(block);
    malloc_trim(0);
    for (int i = 0; i < 64; i++)
        cr_assert(is_filled(calloc(1, MIB / 4), MIB / 4, 0));
}

Test(allocate, calloc_leaves_fresh_pages_untouched)
{
    if (TC_DEBUG_DEFAULT)
        cr_skip_test("debug mode touches every block");
    size_t before = resident_bytes();

    cr_assert(calloc(1, 24 * MIB) && calloc(1, 256 * MIB));
    cr_assert_lt(resident_bytes(), before + 8 * MIB);
}

Test(allocate, null_is_no_block)
{
    free(NULL);
    free_sized(NULL, 0);
    free_sized(NULL, 100);
    free_aligned_sized(NULL, 64, 128);
    cr_assert_eq(malloc_usable_size(NULL), 0);
}

/* Locked pages make the purges behind these frees fail. */
Test(allocate, free_keeps_errno)
{
    for (const size_t *size = tier_sizes; *size; size++) {
        void *blocks[4];

        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            blocks[i] = filled_block(*size, 1);
            mlock(blocks[i], 1);
        }
        errno = EDOM;
        free(blocks[0]);
        free(blocks[1]);
        free(blocks[2]);
        free_sized(blocks[3], *size);
        int after = errno;
        cr_assert_eq(after, EDOM, "size %zu left errno %d", *size, after);
    }
}

Test(allocate, free_sized_takes_the_size_of_any_request_and_frees)
{
    size_t before = bytes_in_use();

    free_sized(malloc(0), 0);
    for (const size_t *size = tier_sizes; *size; size++) {
        free_sized(malloc(*size), *size);
        free_sized(calloc(*size, 2), *size * 2);
        /* A block resized in place is not in the class that its new size would pick. */
        for (size_t eighths = 1; eighths <= 10; eighths++) {
            size_t resized = *size * eighths / 8 + 1;
            free_sized(realloc(malloc(*size), resized), resized);
        }
    }
    cr_assert_leq(bytes_in_use(), before + 4 * KIB);
}
