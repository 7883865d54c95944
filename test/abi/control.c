/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* mallopt, malloc_trim and malloc_info. */
#include <stdio.h>

#include "abi/suite.h"

ABI_SUITE(control);

Test(control, mallopt_takes_glibcs_parameters_and_unknown_ones)
{
    static const int settings[][2] = {{M_MXFAST, 64},
                                      {M_TRIM_THRESHOLD, 1 << 20},
                                      {M_TOP_PAD, 1 << 16},
                                      {M_MMAP_THRESHOLD, 64 << 20},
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

Test(control, malloc_stats_follows_stderr_to_another_stream)
{
    char *text;
    size_t length;
    FILE *real = stderr;

    stderr = open_memstream(&text, &length);
    malloc_stats();
    fclose(stderr);
    stderr = real;
    cr_assert(strstr(text, "Arena 0:\nsystem bytes") && strstr(text, "Total (incl. mmap):"));
}
