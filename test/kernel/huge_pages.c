/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transparent huge pages go to large, dense heaps and to no others. */
#include <sys/mman.h>

#include "span/policy.h"
#include "support/scenario.h"

enum { THREADS = 256 };

#define DENSE_HEAP (160 * MIB)

static size_t huge_bytes(void)
{
    return proc_number("/proc/self/smaps_rollup", "AnonHugePages", 10) * KIB;
}

/* Without any, a small heap would prove nothing; and a fragmented system has only a few. */
static void need_huge_pages(size_t size)
{
    size_t mapped = size + TC_HUGE_PAGE_SIZE;
    size_t before = huge_bytes();
    char *area = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(area != MAP_FAILED);
    madvise(area, mapped, MADV_HUGEPAGE);
    for (size_t offset = 0; offset < size; offset += TC_HUGE_PAGE_SIZE)
        tc_align_up(area, TC_HUGE_PAGE_SIZE)[offset] = 1;
    if (huge_bytes() != before + size)
        skip_test("this system has too few transparent huge pages of 2 MiB to give");
    munmap(area, mapped);
}

static char *touched_block(size_t size, size_t touched)
{
    char *block = ALLOC(malloc)(size);

    CHECK(block != NULL);
    return memset(block, 1, touched);
}

static pthread_barrier_t barrier;

static void *hold_one_block(void *index)
{
    static size_t before;

    /* The threads' stacks are not the heap's doing. */
    pthread_barrier_wait(&barrier);
    if (!index)
        before = resident_bytes();
    pthread_barrier_wait(&barrier);
    char *block = touched_block(64, 64);
    pthread_barrier_wait(&barrier);
    if (!index)
        CHECK_AT_MOST(resident_bytes(), before + THREADS * 32 * KIB);
    pthread_barrier_wait(&barrier);
    ALLOC(free)(block);
    return NULL;
}

SCENARIO(many_small_threads)
{
    need_huge_pages(TC_HUGE_PAGE_SIZE);
    pthread_barrier_init(&barrier, NULL, THREADS);
    run_threads(THREADS, hold_one_block);
}

SCENARIO(one_block_of_each_size)
{
    need_huge_pages(TC_HUGE_PAGE_SIZE);
    size_t before = resident_bytes();
    for (size_t size = 16; size <= 4 * MEDIUM_MAX; size *= 2)
        touched_block(size, 1);
    CHECK_AT_MOST(resident_bytes(), before + MIB);
}

/* usage: sparse SIZE DENSE_BYTES_FIRST. Only the first byte of each block is touched. */
SCENARIO(sparse)
{
    size_t size = parse_number(arguments[0]);
    size_t dense = parse_number(arguments[1]);
    size_t count = 1024 * MIB / size;

    need_huge_pages(TC_HUGE_PAGE_SIZE);
    size_t huge_before = huge_bytes();
    for (size_t total = 0; total < dense; total += KIB)
        touched_block(KIB, KIB);
    size_t before = resident_bytes();
    for (size_t i = 0; i < count; i++)
        touched_block(size, 1);
    /* A heap that was dense may lose a stake of that size before it learns better. */
    size_t page_map = count * size / 4096 * sizeof(void *);
    CHECK_AT_MOST(resident_bytes(), before + count * page_size() + page_map + MIB + dense);
    CHECK(dense > 0 || huge_bytes() == huge_before);
}

/* usage: first_block SIZE. Each end may have a region and a half on small pages. */
SCENARIO(first_block)
{
    size_t size = parse_number(arguments[0]);

    need_huge_pages(size);
    size_t before = huge_bytes();
    touched_block(size, size);
    CHECK_AT_MOST(before + size - 3 * TC_HUGE_PAGE_SIZE, huge_bytes());
    tcalloc_check_heap();
}

/* usage: after_another_size FIRST_SIZE SECOND_SIZE */
SCENARIO(after_another_size)
{
    size_t first = parse_number(arguments[0]), second = parse_number(arguments[1]);

    touched_block(first, first);
    need_huge_pages(second);
    size_t before = huge_bytes();
    touched_block(second, second);
    size_t expected = tc_min(first, second) - 3 * TC_HUGE_PAGE_SIZE;
    CHECK_AT_MOST(before + expected, huge_bytes());
}

/* The second block's search for evidence must not take the first for one that stays empty. */
SCENARIO(filled_later)
{
    const size_t size = 40 * MIB;
    char *first = touched_block(size, 0);

    touched_block(2 * size, 0);
    memset(first, 1, size);
    need_huge_pages(size);
    size_t before = huge_bytes();
    touched_block(size, size);
    CHECK_AT_MOST(before + size - TC_HUGE_PAGE_SIZE, huge_bytes());
}

static void touch_every_mebibyte(char *block, size_t size)
{
    CHECK(block != NULL);
    for (size_t offset = 0; offset < size; offset += MIB)
        ((volatile char *)block)[offset] = 1;
}

/* None of these gets a huge page. The first two lie in different ranges of sizes. */
SCENARIO(sparse_first_blocks)
{
    const size_t end = MIB - 2 * page_size(), size = 12 * MIB;

    need_huge_pages(TC_HUGE_PAGE_SIZE);
    size_t before = huge_bytes();
    memset(touched_block(size, end) + size - end, 1, end);
    touch_every_mebibyte(ALLOC(calloc)(1, MEDIUM_MAX), MEDIUM_MAX);
    touch_every_mebibyte(ALLOC(malloc)(size), size);
    touch_every_mebibyte(ALLOC(malloc)(4 * MEDIUM_MAX), 4 * MEDIUM_MAX);
    CHECK_AT_MOST(huge_bytes(), before);
}

SCENARIO(sparse_table_after_a_filled_block)
{
    touched_block(40 * MIB, 40 * MIB);
    need_huge_pages(TC_HUGE_PAGE_SIZE);
    size_t before = huge_bytes();
    touch_every_mebibyte(ALLOC(calloc)(1, 80 * MIB), 80 * MIB);
    CHECK_AT_MOST(huge_bytes(), before);
}

static void *touch_two_sizes_sparsely(void *unused)
{
    for (size_t size = MEDIUM_MAX / 2; size <= MEDIUM_MAX; size *= 2)
        touch_every_mebibyte(ALLOC(malloc)(size), size);
    return unused;
}

SCENARIO(one_block_is_trusted)
{
    need_huge_pages(MEDIUM_MAX);
    size_t before = huge_bytes();
    run_threads(8, touch_two_sizes_sparsely);
    CHECK_AT_MOST(huge_bytes(), before + MEDIUM_MAX);
}

/* usage: dense SIZE LEAST_PERCENT MOST_PERCENT */
SCENARIO(dense)
{
    size_t size = parse_number(arguments[0]);
    size_t least_percent = parse_number(arguments[1]);
    size_t total = 0;

    touched_block(size, size); /* the evidence */
    need_huge_pages(least_percent ? DENSE_HEAP : TC_HUGE_PAGE_SIZE);
    size_t before = huge_bytes();
    for (; total < DENSE_HEAP; total += size)
        touched_block(size, size);
    size_t percent = (huge_bytes() - before) * 100 / total;
    CHECK_AT_MOST(least_percent, percent);
    CHECK_AT_MOST(percent, parse_number(arguments[2]));
    tcalloc_check_heap();
}
