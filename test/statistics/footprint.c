/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint agrees with what the kernel shows in smaps. */
#include "support/queries.h"

#include <fcntl.h>
#include <unistd.h>

#define BLOCKS 40000

static void *blocks[BLOCKS];

struct kernel_view {
    size_t size, resident;
};

/* The library gives all its mappings advice on huge pages, and nothing else here has any. */
static struct kernel_view read_smaps(void)
{
    static char text[4 * MIB];
    struct kernel_view all = {0, 0};
    struct kernel_view one = {0, 0};
    size_t length = 0;
    int file = open("/proc/self/smaps", O_RDONLY);
    for (ssize_t got; (got = read(file, text + length, sizeof text - 1 - length)) > 0;)
        length += (size_t)got;
    close(file);
    text[length] = '\0';
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "Size:", 5) == 0)
            one.size = strtoul(line + 5, NULL, 10) * KIB;
        if (strncmp(line, "Rss:", 4) == 0)
            one.resident = strtoul(line + 4, NULL, 10) * KIB;
        if (strncmp(line, "VmFlags:", 8) == 0 && (strstr(line, " nh") || strstr(line, " hg"))) {
            all.size += one.size;
            all.resident += one.resident;
        }
    }
    if (!all.size)
        skip_test("this kernel shows no advice on huge pages");
    return all;
}

static size_t distance(size_t a, size_t b)
{
    return a > b ? a - b : b - a;
}

static struct tcalloc_footprint check_against_kernel(void)
{
    /* The static tables' two ends share pages, and a written page may hold only zeroes. */
    const size_t leeway = 16 * page_size();
    struct tcalloc_footprint ours;
    struct kernel_view kernel;
    struct tcalloc_stats stats = stats_now();
    /* A page is not counted while the kernel moves it: only a lasting difference is a fault. */
    for (int attempt = 0; attempt < 10; attempt++) {
        CHECK(tcalloc_get_footprint(&ours, sizeof ours) == sizeof ours);
        kernel = read_smaps();
        if (distance(ours.resident, kernel.resident) <= leeway)
            break;
        usleep(100 * 1000);
    }
    CHECK_AT_MOST(distance(ours.address_space, kernel.size), 2 * page_size());
    CHECK_AT_MOST(distance(ours.resident, kernel.resident), leeway);
    CHECK(ours.resident == ours.slabs + ours.large + ours.unused + ours.metadata);
    CHECK(stats.mapped == stats.live + stats.cached + stats.slab_free + stats.dirty + stats.clean);
    CHECK_AT_MOST(stats.mapped + stats.metadata, ours.address_space);
    return ours;
}

static void *make_blocks(void *unused)
{
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled_block(i % 500 ? 16 + i * 37 % 1500 : 20000 + 11 * i, 1);
    return unused;
}

/* libc's own thread stacks would carry the same advice as the library's mappings. */
static void run_on_own_stack(thread_body *body)
{
    static char stack[256 * KIB] __attribute__((aligned(4096)));
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(!pthread_attr_init(&attributes) &&
          !pthread_attr_setstack(&attributes, stack, sizeof stack));
    CHECK(pthread_create(&thread, &attributes, body, NULL) == 0);
    join_thread(thread);
}

SCENARIO(matches_the_kernel)
{
    free(filled_block(1, 1));
    check_against_kernel();
    run_on_own_stack(make_blocks);
    void *huge = filled_block(40 * MIB, 1);
    void *untouched = calloc(1, 100 * MIB);
    struct tcalloc_footprint full = check_against_kernel();
    CHECK(full.slabs > 25 * MIB && full.large > 50 * MIB && full.large < 100 * MIB);

    free(huge);
    for (size_t i = 0; i < BLOCKS; i++) {
        if (i % 101)
            free(blocks[i]);
    }
    check_against_kernel();
    malloc_trim(0);
    struct tcalloc_footprint sparse = check_against_kernel();
    CHECK_AT_MOST(sparse.slabs, stats_now().slab_free / 2); /* purged inside slabs */
    free(untouched);
    run_on_own_stack(make_blocks);
    check_against_kernel();
}

SCENARIO(leaves_out_pages_only_read)
{
    void *block = calloc(1, 40 * MIB);
    CHECK(block != NULL && is_filled(block, 40 * MIB, 0));
    CHECK_AT_MOST(check_against_kernel().large, MIB);
    free(block);
}
