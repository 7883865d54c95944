/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* mallopt, mallinfo, malloc_trim and malloc_info. */
#include <stdio.h>

#include "abi/suite.h"

ABI_SUITE(control);

static const size_t one_size_per_tier[] = {64, 1024, 256 * KIB, 48 * MIB};
#define TOTAL (48 * MIB)

Test(control, mallopt_takes_glibcs_parameters_and_unknown_ones)
{
    static const int settings[][2] = {{M_MXFAST, 64},
                                      {M_TRIM_THRESHOLD, 1 << 20},
                                      {M_TOP_PAD, 1 << 16},
                                      {M_MMAP_THRESHOLD, 1 << 20},
                                      {M_MMAP_MAX, 1000},
                                      {M_CHECK_ACTION, 3},
                                      {M_PERTURB, 0},
                                      {M_ARENA_TEST, 2},
                                      {M_ARENA_MAX, 2},
                                      {12345, 1},
                                      {-99, 1}};

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        cr_assert_eq(mallopt(settings[i][0], settings[i][1]), 1, "parameter %d", settings[i][0]);
        free(filled_block(2 * MIB, 1));
    }
}

Test(control, mallinfo2_follows_the_bytes_in_use_in_every_tier)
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

Test(control, uordblks_shows_a_leak_of_one_block)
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

Test(control, uordblks_counts_other_threads_blocks)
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

Test(control, hblks_counts_huge_blocks)
{
    struct mallinfo2 before = mallinfo2();
    void *block = malloc(48 * MIB);
    struct mallinfo2 held = mallinfo2();

    cr_assert_eq(held.hblks, before.hblks + 1);
    cr_assert_geq(held.hblkhd, before.hblkhd + 48 * MIB);
    free(block);
    cr_assert_eq(mallinfo2().hblks, before.hblks);
}

Test(control, fordblks_counts_the_holes_between_live_blocks)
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
Test(control, mallinfo_agrees_with_mallinfo2)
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

Test(control, malloc_trim_lowers_rss_below_a_live_block)
{
    if (TC_DEBUG_DEFAULT)
        cr_skip_test("debug mode keeps its records of freed blocks");
    for (size_t i = 0; i < COUNT_OF(one_size_per_tier); i++) {
        size_t before = resident_bytes();
        void *chain = chain_allocate(one_size_per_tier[i], TOTAL);
        void *pin = filled_block(2000, 9);

        cr_assert_geq(resident_bytes(), before + TOTAL - 4 * MIB);
        chain_free(chain);
        malloc_trim(0);
        size_t after = resident_bytes();
        cr_assert_leq(after, before + 2 * MIB, "size %zu: %zu, was %zu", one_size_per_tier[i],
                      after, before);
        cr_assert(is_filled(pin, 2000, 9));
    }
}

Test(control, malloc_trim_says_whether_it_returned_memory)
{
    chain_free(chain_allocate(KIB, 256 * KIB));
    int first = malloc_trim(0);
    int second = malloc_trim(0);

    cr_assert_eq(first, 1);
    cr_assert_eq(second, 0);
}

Test(control, malloc_info_refuses_options)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);

    errno = 0;
    int result = malloc_info(1, stream);
    /* glibc's manual has -1 and errno; its code returns the number. */
    cr_assert(result == EINVAL || (result == -1 && errno == EINVAL));
    fclose(stream);
    cr_assert_eq(length, 0);
}

/* Such a stream calls realloc from inside malloc_info. */
Test(control, malloc_info_writes_to_a_stream_that_allocates)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);

    for (int i = 0; i < 200; i++)
        cr_assert_eq(malloc_info(0, stream), 0);
    fclose(stream);
    cr_assert(strstr(text, "<malloc version=") && strstr(text, "</malloc>"));
}
