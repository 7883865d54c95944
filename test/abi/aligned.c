/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The aligned allocation functions. */
#include "abi/suite.h"

ABI_SUITE(aligned);

static const size_t sizes[] = {0, 1, 48, 200, 4096, 5000, SMALL_MAX, 70000, MIB + 1};

static bool fits(void *block, size_t alignment, size_t size)
{
    if (!block || !is_aligned(block, alignment) || !is_aligned(block, 16))
        return false;
    stamp(block, malloc_usable_size(block), size);
    return malloc_usable_size(block) >= size;
}

/* Several blocks at once, since the first of a slab is aligned by luck. */
static void try_alignment(size_t alignment, size_t size)
{
    void *blocks[] = {memalign(alignment, size), aligned_alloc(alignment, size), NULL};

    cr_assert_eq(posix_memalign(&blocks[2], alignment < 8 ? 8 : alignment, size), 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        cr_assert(fits(blocks[i], alignment, size), "%zu bytes at %zu", size, alignment);
    free(blocks[0]);
    free_aligned_sized(blocks[1], alignment, size);
    free(blocks[2]);
}

Test(aligned, every_power_of_two_is_honoured)
{
    for (size_t alignment = 1; alignment <= 128 * MIB; alignment *= 2)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            try_alignment(alignment, sizes[i]);
}

Test(aligned, every_small_class_is_honoured)
{
    for (size_t alignment = 32; alignment <= SMALL_MAX; alignment *= 2)
        for (size_t size = 16; size <= SMALL_MAX; size += 16 + size / 32)
            try_alignment(alignment, size);
}

Test(aligned, huge_blocks_are_honoured)
{
    try_alignment(64, MEDIUM_MAX + 1);
    try_alignment(2 * MIB, MEDIUM_MAX);
    try_alignment(64 * MIB, MEDIUM_MAX + 1);
}

Test(aligned, memalign_rounds_the_alignment_up)
{
    static const size_t rounded[][2] = {{0, 16},  {3, 16},      {24, 32},
                                        {48, 64}, {4097, 8192}, {3 * MIB, 4 * MIB}};

    for (size_t i = 0; i < COUNT_OF(rounded); i++)
        for (int repeat = 0; repeat < 8; repeat++)
            cr_assert(fits(memalign(rounded[i][0], 40), rounded[i][1], 40), "%zu", rounded[i][0]);
}

Test(aligned, memalign_refuses_an_alignment_that_cannot_be_rounded)
{
    assert_refused(memalign(opaque_size((1UL << 63) + 1), 1), EINVAL);
    assert_refused(memalign(opaque_size(SIZE_MAX), 1), EINVAL);
    assert_refused(memalign(opaque_size(1UL << 63), 1), ENOMEM);
}

Test(aligned, aligned_alloc_refuses_what_is_no_power_of_two)
{
    static const size_t alignments[] = {0, 3, 24, 4097, SIZE_MAX};

    for (size_t i = 0; i < COUNT_OF(alignments); i++)
        assert_refused(aligned_alloc(alignments[i], 64), EINVAL);
}

Test(aligned, posix_memalign_leaves_its_output_alone_on_failure)
{
    static const size_t alignments[] = {0, 1, 2, 4, 12, 24, 4097, SIZE_MAX};
    void *block = &block;

    for (size_t i = 0; i < COUNT_OF(alignments); i++)
        cr_assert_eq(posix_memalign(&block, alignments[i], 64), EINVAL, "%zu", alignments[i]);
    for (const size_t *size = impossible_sizes; *size; size++)
        cr_assert_eq(posix_memalign(&block, 64, *size), ENOMEM);
    cr_assert_eq(posix_memalign(&block, 1UL << 63, 64), ENOMEM);
    cr_assert_eq(block, &block);
}

Test(aligned, impossible_sizes_give_enomem)
{
    for (const size_t *each = impossible_sizes; *each; each++) {
        size_t size = opaque_size(*each);

        for (size_t alignment = 16; alignment; alignment <<= 1) {
            assert_refused(memalign(alignment, size), ENOMEM);
            assert_refused(aligned_alloc(alignment, size), ENOMEM);
        }
        assert_refused(valloc(size), ENOMEM);
        assert_refused(pvalloc(size), ENOMEM);
    }
}

Test(aligned, valloc_and_pvalloc_give_pages)
{
    size_t page = page_size();

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        cr_assert(fits(valloc(sizes[i]), page, sizes[i]));
        cr_assert(fits(pvalloc(sizes[i]), page, (sizes[i] + page - 1) / page * page));
    }
}

Test(aligned, a_sized_free_takes_the_alignment_that_memalign_was_given)
{
    static const size_t alignments[] = {0, 3, 24, 48, 1000, 5000, 100000};

    for (size_t i = 0; i < COUNT_OF(alignments); i++) {
        for (size_t size = 1; size < 2 * MIB; size *= 7) {
            size_t before = bytes_in_use();
            free_aligned_sized(memalign(alignments[i], size), alignments[i], size);
            cr_assert_eq(bytes_in_use(), before);
        }
    }
}
