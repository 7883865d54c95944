/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Guards on very many blocks, and the systems that stand in their way. */
#include "profile/api.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ADVICE_GUARD_INSTALL = 102 };

static struct tcalloc_stats stats_now(void)
{
    struct tcalloc_stats stats;

    CHECK(tcalloc_get_stats(&stats, sizeof stats) == sizeof stats);
    return stats;
}

/* The call always fails, and with EFAULT if it cannot read the address. */
static bool is_readable(const void *p)
{
    return syscall(SYS_rt_sigprocmask, -1, p, NULL, sizeof(uint64_t)) == 0 || errno != EFAULT;
}

static void churn(size_t size, size_t count)
{
    while (count--)
        free(opaque(malloc(size)));
}

/* Skips the test on a kernel whose pool cannot grow. */
SCENARIO(has_markers)
{
    char *page = mmap(NULL, page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (madvise(page, page_size(), ADVICE_GUARD_INSTALL) != 0 || is_readable(page))
        skip_test("this kernel has no MADV_GUARD_INSTALL");
    FILE *overcommit = fopen("/proc/sys/vm/overcommit_memory", "r");
    CHECK(overcommit != NULL);
    if (getc(overcommit) == '2')
        skip_test("overcommit is strict");
    fclose(overcommit);
}

/* COUNT: that many stay live, and then one is read after it is freed. */
SCENARIO(reads_late)
{
    chain_allocate(48, 48 * parse_number(arguments[0]));
    char *block = filled_block(48, 1);

    free(opaque(block));
    churn(48, 10000);
    (void)*(volatile char *)block;
}

/* COUNT. The blocks fill their pages and are not written, so they take no memory. */
SCENARIO(holds_many)
{
    size_t count = parse_number(arguments[0]);
    struct tcalloc_stats before = stats_now();
    char *last = NULL;

    for (size_t i = 0; i < count; i++)
        last = opaque(malloc(page_size()));
    struct tcalloc_stats after = stats_now();
    CHECK(after.guarded == before.guarded + count && after.unguarded == 0);
    CHECK(after.live == before.live + count * page_size());
    CHECK(is_readable(last) && !is_readable(last + page_size()) && !is_readable(last - 8));
    free(opaque(last));
    CHECK(!is_readable(last) && stats_now().guarded == after.guarded - 1);
    CHECK_AT_MOST(count_mappings(), 200);
}

/* after|before */
SCENARIO(any_size_and_alignment)
{
    bool before = strcmp(arguments[0], "before") == 0;

    for (size_t size = 1; size <= 1024 * MIB; size = size * 7 + 1) {
        for (size_t alignment = 16; alignment <= 64 * MIB; alignment *= 4) {
            char *block = memalign(alignment, size);
            size_t into_page = (uintptr_t)block % page_size();
            char *end = block + size + -(into_page + size) % page_size();

            CHECK(block && is_aligned(block, alignment) && malloc_usable_size(block) == size);
            CHECK(block[0] == 0 && block[size - 1] == 0);
            block[0] = block[size - 1] = 1;
            CHECK(before ? into_page == 0 : (size_t)(end - (block + size)) < alignment);
            CHECK(!is_readable(block - into_page - 8) && !is_readable(end));
            free(opaque(block));
            CHECK(!is_readable(block) && !is_readable(end - 8));
        }
    }
    CHECK(malloc(opaque_size(SIZE_MAX / 4)) == NULL && stats_now().unguarded == 0);
}

/* A GiB of freed blocks of one size is kept. The slot then comes back clean. */
SCENARIO(reuses_slots_late)
{
    const size_t size = 16 * MIB;
    char *first = valloc(size);
    size_t frees = 0;

    first[0] = 1;
    CHECK(mprotect(first, size, PROT_NONE) == 0);
    free(opaque(first));
    for (char *block; (block = calloc(1, size)) != first; free(block)) {
        CHECK(!is_readable(first));
        CHECK_AT_MOST(++frees, 64);
    }
    CHECK(frees >= 63 && first[0] == 0);
    first[0] = 1;
}

SCENARIO(grows_after_fork)
{
    char *live = filled_block(48, 1);
    char *freed = filled_block(48, 1);

    free(opaque(freed));
    pid_t child = fork_child();
    if (child == 0) {
        CHECK(is_filled(live, 48, 1) && !is_readable(live + 48) && !is_readable(freed));
        free(opaque(live));
        size_t before = count_mappings();
        churn(48, 10000);
        CHECK(!is_readable(live) && stats_now().unguarded == 0);
        CHECK_AT_MOST(count_mappings(), before + 4);
        _exit(0);
    }
    await_child(child);
    CHECK(is_filled(live, 48, 1));
}

/* one|all */
SCENARIO(locks_memory)
{
    bool all = strcmp(arguments[0], "all") == 0;
    char *block = filled_block(48, 1);

    if (all ? mlockall(MCL_CURRENT) : mlock(block, 48))
        skip_test("this process may not lock that much");
    size_t locked = proc_number("/proc/self/status", "VmLck", 10);
    size_t before = count_mappings();
    free(opaque(block));
    CHECK(!is_readable(block));
    for (size_t i = 0; i < 1000; i++) {
        filled_block(48, 1);
        free(block = opaque(filled_block(48, 1)));
        CHECK(!is_readable(block));
    }
    CHECK_AT_MOST(count_mappings(), before + 4);
    CHECK(proc_number("/proc/self/status", "VmLck", 10) == (all ? locked : 0));
}

struct order {
    const char *last;
    size_t blocks;
};

static int check_order(const struct tcalloc_block *block, void *context)
{
    struct order *order = context;

    CHECK((const char *)block->address > order->last);
    order->last = block->address;
    order->blocks++;
    return 0;
}

/* With a small pool, so that there are blocks both in it and in the heap. */
SCENARIO(walks_in_order)
{
    struct order order = {0};

    chain_allocate(48, 48 * KIB);
    for (size_t i = 0; i < 8; i++)
        CHECK(opaque(malloc(40 * MIB)) != NULL);
    CHECK(stats_now().guarded > 0 && stats_now().unguarded > 8);
    CHECK(tcalloc_heap_walk(check_order, &order) == 0 && order.blocks >= KIB + 8);
}

/* The only pointer to a debug block is in a guarded one, among many others. */
SCENARIO(scans_for_leaks)
{
    static void *volatile *volatile holder;

    chain_allocate(48, 48 * (size_t)5000);
    churn(48, 5000);
    holder = malloc(100);
    tcalloc_debug_begin();
    holder[5] = malloc(10);
    CHECK(tcalloc_check_leaks() == 0);
}
