/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The peak, and the counts of bytes purged and faulted in again, against the kernel's figures. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "support/queries.h"

#define TOTAL (48 * MIB)
/* For the program's own pages, the library's records and the rounding of slabs. */
#define LEEWAY (2 * MIB)

static void check_near(size_t actual, size_t expected)
{
    CHECK_AT_MOST(actual, expected + LEEWAY);
    CHECK_AT_MOST(expected, actual + LEEWAY);
}

/* The argument is the size of the blocks. Run it without huge pages, so that a fault is a page. */
SCENARIO(history_matches_the_kernel)
{
    size_t size = parse_number(arguments[0]);
    size_t before = resident_bytes();
    void *chain = chain_allocate(size, TOTAL);
    size_t at_peak = resident_bytes();
    struct tcalloc_stats full = stats_now();

    check_near(full.peak, at_peak - before);
    CHECK(full.purged == 0 && full.refaulted == 0);

    chain_free(chain);
    malloc_trim(0);
    struct tcalloc_stats empty = stats_now();
    check_near(empty.purged, at_peak - resident_bytes());
    CHECK(empty.peak == full.peak && empty.refaulted == 0);

    size_t faults = page_faults();
    chain = chain_allocate(size, TOTAL);
    check_near(stats_now().refaulted, (page_faults() - faults) * page_size());
    check_near(stats_now().peak, full.peak);

    /* What the heap never had before is no refault. */
    void *more = chain_allocate(size, TOTAL);
    CHECK(stats_now().refaulted == stats_now().purged);
    check_near(stats_now().refaulted, TOTAL);
    check_near(stats_now().peak, 2 * TOTAL);
    chain_free(more);
    chain_free(chain);
}

SCENARIO(history_has_pages_inside_slabs)
{
    static void *blocks[TOTAL / KIB];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = filled_block(KIB, 1);
    size_t at_peak = resident_bytes();
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (i % 64)
            free(blocks[i]);
    malloc_trim(0);
    size_t trimmed = resident_bytes();
    check_near(stats_now().purged, at_peak - trimmed);
    void *chain = chain_allocate(KIB, TOTAL / 2);
    check_near(stats_now().refaulted, resident_bytes() - trimmed);
    chain_free(chain);
}

SCENARIO(history_leaves_out_what_the_kernel_refused)
{
    struct rlimit limit;
    void *block = filled_block(TOTAL, 1);
    struct tcalloc_stats before = stats_now();

    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){4096 * MIB, limit.rlim_max}) == 0);
    CHECK(realloc(opaque(block), 8192 * MIB) == NULL && malloc(8192 * MIB) == NULL);
    CHECK(stats_now().peak == before.peak);
    check_near(stats_now().purged, 0);

    /* A locked run of a region or more would be unmapped instead, so these lie apart. */
    void *locked[6];
    for (size_t i = 0; i < COUNT_OF(locked); i++) {
        if (mlock(locked[i] = filled_block(MIB, 1), MIB) != 0)
            skip_test("memory cannot be locked here");
        filled_block(MIB / 2, 1);
    }
    for (size_t i = 0; i < COUNT_OF(locked); i++)
        free(locked[i]);
    malloc_trim(0);
    check_near(stats_now().purged, 0);
    free(block);
}

/* Prints the same state as JSON, and then for Prometheus. */
SCENARIO(prints_json_and_prometheus)
{
    static char buffer[BUFSIZ];

    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    chain_free(chain_allocate(MIB, 24 * MIB));
    malloc_trim(0);
    chain_allocate(100, 2 * MIB);
    chain_allocate(MIB, 4 * MIB);
    free(filled_block(40 * KIB, 1));
    CHECK(tcalloc_print_stats(stdout, TCALLOC_JSON) == 0);
    CHECK(tcalloc_print_stats(stdout, TCALLOC_PROMETHEUS) == 0);
}
