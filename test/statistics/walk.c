/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The heap walk finds exactly the live blocks. */
#include "support/queries.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define BLOCKS 6000
#define MOST_SEEN (2 * BLOCKS)

static void *blocks[BLOCKS];
static struct tcalloc_block seen[MOST_SEEN];
static size_t seen_count;

static int note(const struct tcalloc_block *block, void *limit)
{
    CHECK(seen_count < MOST_SEEN);
    seen[seen_count++] = *block;
    return seen_count == (size_t)limit;
}

static size_t walk(void)
{
    seen_count = 0;
    CHECK(tcalloc_heap_walk(note, NULL) == 0);
    for (size_t i = 1; i < seen_count; i++)
        CHECK((char *)seen[i - 1].address + seen[i - 1].size <= (char *)seen[i].address);
    return seen_count;
}

static int by_address(const void *key, const void *block)
{
    const char *address = ((const struct tcalloc_block *)block)->address;
    return ((const char *)key > address) - ((const char *)key < address);
}

static void check_walk(size_t others)
{
    size_t left = walk();
    for (size_t i = 0; i < BLOCKS; i++) {
        if (!blocks[i])
            continue;
        const struct tcalloc_block *found =
            bsearch(blocks[i], seen, seen_count, sizeof *seen, by_address);
        CHECK(found && found->size == malloc_usable_size(blocks[i]));
        left--;
    }
    CHECK(left == others);
}

static void *make_blocks(void *step)
{
    for (size_t i = 0; i < BLOCKS; i += (size_t)step) {
        size_t size = i % 1499 == 0 ? 33 * MIB : i % 97 == 0 ? 20000 + 10 * i : i % 900;
        if (!blocks[i])
            blocks[i] = i % 13 ? calloc(1, size) : memalign(256, size % MIB);
    }
    return NULL;
}

static void *free_blocks(void *keep_one_in)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        if (i % (size_t)keep_one_in) {
            free(blocks[i]);
            blocks[i] = NULL;
        }
    }
    return NULL;
}

SCENARIO(walk_is_exact)
{
    run_in_thread(free_blocks, (void *)1); /* libc keeps a block for a thread's stack */
    tcalloc_debug_begin();                 /* and the unwinder some */
    tcalloc_debug_end();
    size_t others = walk();
    make_blocks((void *)2);
    tcalloc_debug_begin();
    make_blocks((void *)1);
    tcalloc_debug_end();
    check_walk(others);
    free_blocks((void *)3);
    check_walk(others);
    run_in_thread(free_blocks, (void *)7);
    check_walk(others);
    malloc_trim(0);
    check_walk(others);
    run_in_thread(make_blocks, (void *)1);
    check_walk(others);

    seen_count = 0;
    CHECK(tcalloc_heap_walk(note, (void *)5) == 0 && seen_count == 5);
}

static int allocate_and_inspect(const struct tcalloc_block *block, void *visits)
{
    CHECK(block->address && filled_block(*(size_t *)visits % 2 ? 48 : 30000, 1));
    ++*(size_t *)visits;
    return stats_now().live == 0;
}

SCENARIO(visitor_may_allocate)
{
    size_t visits = 0;
    chain_allocate(48, 48 * 100);
    size_t before = walk();
    CHECK(tcalloc_heap_walk(allocate_and_inspect, &visits) == 0);
    CHECK(visits == before && walk() == 2 * before);
}

SCENARIO(walk_passes_a_protected_block)
{
    size_t others = walk();
    blocks[0] = valloc(page_size());
    CHECK(mprotect(blocks[0], page_size(), PROT_NONE) == 0);
    CHECK(walk() == others + 1);
    CHECK(mprotect(blocks[0], page_size(), PROT_READ | PROT_WRITE) == 0);
}

SCENARIO(walk_without_memory)
{
    struct rlimit limit;
    chain_allocate(48, 4800);
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max}) == 0);
    CHECK(tcalloc_heap_walk(note, NULL) == ENOMEM && seen_count == 0);
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0 && walk() >= 100);
}

static __attribute__((noinline)) void *made_between(size_t size)
{
    return opaque(malloc(size));
}

SCENARIO(lists_between)
{
    static const size_t sizes[] = {40 * MIB, 30000, 700, 5, 33, 9000};
    blocks[100] = filled_block(10, 1);
    size_t from = tcalloc_serial_now();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        blocks[i] = made_between(sizes[i]);
        free(made_between(sizes[i]));
    }
    size_t to = tcalloc_serial_now();
    blocks[101] = filled_block(10, 1);

    CHECK(tcalloc_heap_walk_between(from, to, note, NULL) == 0 && seen_count == COUNT_OF(sizes));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK(seen[i].address == blocks[i] && seen[i].size == sizes[i]);
        CHECK(seen[i].serial == seen[0].serial + 2 * i && seen[i].serial > from);
        CHECK(seen[i].depth > 1 && (uintptr_t)seen[i].frames[0] - (uintptr_t)made_between < 64);
    }
    CHECK(tcalloc_report_between(to, to) == 0);
    CHECK(tcalloc_report_between(seen[1].serial, seen[3].serial) == 2);
}

SCENARIO(cannot_list)
{
    CHECK(tcalloc_report_between(0, tcalloc_serial_now()) == SIZE_MAX);
}

static bool is_mapped(char *address)
{
    return msync(address - (uintptr_t)address % page_size(), 1, MS_ASYNC) == 0;
}

SCENARIO(walk_finds_a_moved_block)
{
    char *freed[4];
    char *hole = NULL;
    size_t others = walk();

    for (size_t i = 0; i < 2 * COUNT_OF(freed); i++)
        blocks[i] = filled_block(6 * MIB, 1);
    for (size_t i = 0; i < COUNT_OF(freed); i++) {
        free(freed[i] = blocks[2 * i]);
        blocks[2 * i] = NULL;
    }
    struct tcalloc_stats before = stats_now();
    blocks[0] = filled_block(11 * MIB, 2);
    for (size_t i = 0; i < COUNT_OF(freed); i++)
        hole = is_mapped(freed[i] + 3 * MIB) ? hole : freed[i] + 3 * MIB;
    CHECK(hole != NULL);
    CHECK(stats_now().live == before.live + malloc_usable_size(blocks[0]));
    check_walk(others);

    hole -= (uintptr_t)hole % page_size();
    CHECK(mmap(hole, page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == hole);
    check_walk(others);
    free(blocks[0]);
    blocks[0] = NULL;
    CHECK(stats_now().live == before.live);
    check_walk(others);
}
