/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* mallinfo2 and mallinfo. */
#include "abi/suite.h"

ABI_SUITE(mallinfo);

Test(mallinfo, mallinfo2_follows_the_bytes_in_use_in_every_tier)
{
    for (size_t i = 0; i < COUNT_OF(one_size_per_tier); i++) {
        size_t before = bytes_in_use();
        void *chain = chain_allocate(one_size_per_tier[i], TOTAL);
        struct mallinfo2 held = mallinfo2();
        size_t in_use = held.uordblks + held.hblkhd;
        chain_free(chain);
        size_t after = bytes_in_use();

        cr_assert_geq(in_use, before + TOTAL, "size %zu", one_size_per_tier[i]);
        cr_assert_leq(in_use, before + TOTAL + TOTAL / 8, "size %zu", one_size_per_tier[i]);
        cr_assert_geq(held.arena, held.uordblks);
        cr_assert_eq(after, before, "size %zu: %zu, was %zu", one_size_per_tier[i], after, before);
    }
}

Test(mallinfo, uordblks_shows_a_leak_of_one_block)
{
    size_t before = mallinfo2().uordblks;
    void *block = malloc(48);
    size_t held = mallinfo2().uordblks;

    cr_assert_eq(held - before, malloc_usable_size(block));
}

static void *allocate_chain(void *size)
{
    return chain_allocate((size_t)size, 8 * MIB);
}

Test(mallinfo, uordblks_counts_other_threads_blocks)
{
    size_t before = bytes_in_use();
    void *small = run_in_thread(allocate_chain, (void *)128);
    void *medium = run_in_thread(allocate_chain, (void *)(64 * KIB));

    cr_assert_geq(bytes_in_use(), before + 16 * MIB);
    chain_free(small);
    chain_free(medium);
    /* The C library keeps a little for each thread's stack. */
    cr_assert_leq(bytes_in_use(), before + 4 * KIB);
}

Test(mallinfo, hblks_counts_huge_blocks)
{
    struct mallinfo2 before = mallinfo2();
    void *block = malloc(48 * MIB);
    struct mallinfo2 held = mallinfo2();

    cr_assert_eq(held.hblks, before.hblks + 1);
    cr_assert_geq(held.hblkhd, before.hblkhd + 48 * MIB);
    free(block);
    cr_assert_eq(mallinfo2().hblks, before.hblks);
}

Test(mallinfo, fordblks_counts_the_holes_between_live_blocks)
{
    static void *blocks[8192];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = malloc(KIB);
    size_t before = mallinfo2().fordblks;
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        free(blocks[i]);
    cr_assert_geq(mallinfo2().fordblks, before + 3 * MIB);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
Test(mallinfo, mallinfo_agrees_with_mallinfo2)
{
    chain_allocate(KIB, MIB);
    cr_assert_not_null(malloc(48 * MIB));
    struct mallinfo2 wide = mallinfo2();
    struct mallinfo narrow = mallinfo();

    cr_assert_eq((size_t)narrow.arena, wide.arena);
    cr_assert_eq((size_t)narrow.uordblks, wide.uordblks);
    cr_assert_eq((size_t)narrow.fordblks, wide.fordblks);
    cr_assert_eq((size_t)narrow.hblks, wide.hblks);
    cr_assert_eq((size_t)narrow.hblkhd, wide.hblkhd);
}
