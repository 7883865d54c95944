/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the heap asks of the kernel when it bets on pages, and when it takes huge pages apart. */
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/kernel.h"
#include "span/policy.h"
#include "support/scenario.h"

/* Not in every C library's headers. */
enum { ADVICE_COLD = 20, ADVICE_POPULATE_WRITE = 23, ADVICE_COLLAPSE = 25 };

static size_t touched, bytes_bet, bytes_purged;

static void add_up_advice(const char *start, size_t size, int advice)
{
    (void)start;
    if (advice == MADV_DONTNEED)
        bytes_purged += size;
    if (advice == MADV_HUGEPAGE || advice == ADVICE_POPULATE_WRITE) {
        bytes_bet += size;
        /* Blocks in the cache count as touched a little before they are. */
        CHECK_AT_MOST(size,
                      (touched + 256 * KIB) / (advice == MADV_HUGEPAGE ? 1 : TC_UNTOUCHED_SHARE));
    }
}

/* Allocates blocks, and touches the start of each. Returns the bytes that were bet on them. */
static size_t bet_on(size_t size, size_t part, size_t total)
{
    bytes_bet = 0;
    kernel_watch_advice(add_up_advice);
    for (size_t i = 0; i < total / size; i++) {
        char *block = ALLOC(malloc)(size);
        CHECK(block != NULL);
        memset(block, 1, part);
        touched += part;
    }
    return bytes_bet;
}

/* One block in a process is bet on without evidence; kernel/huge_pages.c tests that. */
static void use_up_trust(void)
{
    CHECK(ALLOC(malloc)(MEDIUM_MAX) != NULL);
}

/* Argument: the size of the blocks. */
SCENARIO(bets_stay_within_the_stake)
{
    size_t size = parse_number(arguments[0]);

    use_up_trust();
    CHECK_AT_MOST(4 * MIB, bet_on(size, size, 64 * MIB));
}

SCENARIO(bets_follow_the_size_of_block)
{
    use_up_trust();
    CHECK(bet_on(KIB, KIB, 32 * MIB) > 0);
    for (size_t size = 32 * KIB; size <= 2 * MEDIUM_MAX; size *= 2)
        CHECK(bet_on(size, 1, 32 * size) == 0);
    CHECK(bet_on(KIB, KIB, 8 * MIB) > 0);

    CHECK(bet_on(MIB, MIB, 32 * MIB) > 0);
    bet_on(MIB, 1, 4 * TC_REGION);
    CHECK(bet_on(MIB, 1, 64 * MIB) == 0);
}

static size_t resident_pages(char *start, size_t size)
{
    static unsigned char states[MEDIUM_MAX / (4 * KIB)];
    char *first = tc_align_up(start, tc_page_size);
    size_t pages = (size_t)(start + size - first) / tc_page_size;
    size_t count = 0;

    CHECK(mincore(first, pages * tc_page_size, states) == 0);
    for (size_t i = 0; i < pages; i++)
        count += states[i] & 1;
    return count;
}

/* Replaces a zeroed block again and again. Returns the pages that the last came with. */
static size_t replace_zeroed(size_t size, size_t part)
{
    size_t pages = 0;

    for (size_t total = 0; total < 16 * MIB; total += size) {
        bytes_purged = 0;
        char *block = ALLOC(calloc)(1, size);
        CHECK(block != NULL);
        pages = resident_pages(block, size);
        CHECK(is_filled(block, size, 0));
        memset(block, 1, part);
        block[size - 1] = 1;
        ALLOC(free)(block);
    }
    return pages;
}

/* Argument: the size of the blocks. */
SCENARIO(calloc_touches_what_the_program_will)
{
    size_t size = parse_number(arguments[0]);

    kernel_watch_advice(add_up_advice);
    CHECK(replace_zeroed(size, size) >= size / tc_page_size - 1 && bytes_purged == 0);
}

/* Argument: the same. Pages that are only read stay the kernel's one page of zeroes. */
SCENARIO(calloc_adds_no_page_to_a_sparse_block)
{
    size_t size = parse_number(arguments[0]);
    size_t before = resident_bytes();

    replace_zeroed(size, 100);
    CHECK_AT_MOST(resident_bytes(), before + size / 4);
}

static void need_huge_pages_allowed(void)
{
    if (tc_page_size != 4 * KIB || !proc_number("/proc/self/status", "THP_enabled", 10))
        skip_test("this process can have no huge pages of 2 MiB");
}

/* The regions that have ever been opened to huge pages. */
static struct region {
    const char *start;
    bool open, may_be_huge;
} regions[4096];
static size_t region_count, splits;

static struct region *region_at(const char *start)
{
    for (size_t i = 0; i < region_count; i++)
        if (regions[i].start == start)
            return &regions[i];
    CHECK(region_count < COUNT_OF(regions));
    regions[region_count].start = start;
    return &regions[region_count++];
}

/* An open region can become a huge page again at any time. */
static void follow_huge_pages(const char *start, size_t size, int advice)
{
    const char *first = start - (uintptr_t)start % TC_REGION;

    for (const char *at = first; size && at < start + size; at += TC_REGION) {
        struct region *region = region_at(at);
        bool whole = at >= start && at + TC_REGION <= start + size;
        if (advice == MADV_HUGEPAGE && whole)
            region->open = region->may_be_huge = true;
        if (advice == MADV_NOHUGEPAGE)
            region->open = false;
        if (advice == MADV_DONTNEED)
            CHECK(whole || !region->may_be_huge);
        if (advice == ADVICE_COLD)
            splits += region->may_be_huge;
        if (advice == ADVICE_COLD || advice == MADV_DONTNEED)
            region->may_be_huge = region->open;
    }
}

/* Argument: blocks are of up to 2 to this power. The survivors keep parts of every region. */
SCENARIO(huge_pages_are_split_before_a_partial_purge)
{
    static char *blocks[100000];
    unsigned bits = (unsigned)parse_number(arguments[0]);
    uint64_t random = bits;
    size_t count = 0;

    need_huge_pages_allowed();
    kernel_watch_advice(follow_huge_pages);
    for (size_t total = 0, size; total < 64 * MIB; total += size) {
        size = random_size(&random, bits - 2, bits);
        CHECK(count < COUNT_OF(blocks) && (blocks[count] = ALLOC(malloc)(size)));
        memset(blocks[count++], 1, size);
    }
    for (size_t i = 0; i < count; i++)
        if (random_below(&random, 16))
            ALLOC(free)(blocks[i]);
    ALLOC(malloc_trim)(0);
    CHECK(splits > 0);
}

static size_t collapsed;

static void add_up_collapses(const char *start, size_t size, int advice)
{
    (void)start;
    collapsed += advice == ADVICE_COLLAPSE && size == TC_REGION ? size : 0;
}

static size_t collapsed_after_light_work(size_t enough, uint64_t most_ms)
{
    for (uint64_t end = milliseconds() + most_ms; collapsed < enough && milliseconds() < end;) {
        for (size_t i = 0; i < 100; i++)
            ALLOC(free)(ALLOC(malloc)(16));
        usleep(1000);
    }
    return collapsed;
}

SCENARIO(split_regions_become_huge_pages_once_they_fill_again)
{
    static char *blocks[32 * KIB];

    need_huge_pages_allowed();
    kernel_watch_advice(add_up_collapses);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(ALLOC(malloc)(KIB), 1, KIB);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (i % 1000)
            ALLOC(free)(blocks[i]);
    ALLOC(malloc_trim)(0);
    CHECK(collapsed_after_light_work(1, 600) == 0);

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        memset(ALLOC(malloc)(KIB), 1, KIB);
    CHECK_AT_MOST(20 * MIB, collapsed_after_light_work(20 * MIB, 20000));
}

/* On the scattered machine, where no mapping merges with one that has been touched. */
SCENARIO(untouched_mappings_do_not_end_the_bets)
{
    need_huge_pages_allowed();
    CHECK(bet_on(2 * MEDIUM_MAX, 2 * MEDIUM_MAX, 4 * MEDIUM_MAX) >= TC_REGION);
    CHECK(!tc_huge_pages_refused);
}
