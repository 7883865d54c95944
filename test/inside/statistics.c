/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics agree with the program's own count, with each other, and with the kernel. */
#include "inside/inside.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_CLASSES 128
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
    struct tcalloc_footprint ours;
    struct tcalloc_stats stats = stats_now();
    CHECK(tcalloc_get_footprint(&ours, sizeof ours) == sizeof ours);
    struct kernel_view kernel = read_smaps();
    /* The static tables' two ends share pages, and a written page may hold only zeroes. */
    CHECK_AT_MOST(distance(ours.address_space, kernel.size), 2 * page_size());
    CHECK_AT_MOST(distance(ours.resident, kernel.resident), 16 * page_size());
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

static struct tcalloc_class_stats class_of(size_t size)
{
    struct tcalloc_class_stats classes[MOST_CLASSES];
    struct tcalloc_class_stats found = {0};
    size_t count = tcalloc_get_classes(classes, MOST_CLASSES, sizeof *classes);
    size_t live = 0;
    CHECK(count <= MOST_CLASSES && count == tcalloc_get_classes(NULL, 0, 0));
    for (const struct tcalloc_class_stats *row = classes; row < classes + count; row++) {
        size_t slabs = 0;
        for (size_t i = 0; i < COUNT_OF(row->fullness); i++)
            slabs += row->fullness[i];
        CHECK(slabs == row->slabs && (row == classes || row[-1].size < row->size));
        CHECK(!slabs || row->live_blocks + row->cached_blocks + row->free_blocks ==
                            row->slab_bytes / slabs / row->size * slabs);
        live += row->live_bytes;
        if (!found.size && row->size >= size)
            found = *row;
    }
    CHECK(live == stats_now().live);
    return found;
}

/* Each size leaves room for red zones in its class. */
SCENARIO(counts_by_class)
{
    static const size_t sizes[] = {961, 7300, 17000, 3 * MIB, 40 * MIB};
    for (const size_t *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        size_t count = *size < MIB ? 1000 : 3;
        size_t bytes = 0;
        struct tcalloc_class_stats before = class_of(*size);
        for (size_t i = 0; i < count; i++) {
            blocks[i] = malloc(*size);
            bytes += malloc_usable_size(blocks[i]);
        }
        struct tcalloc_class_stats full = class_of(*size);
        CHECK(full.live_blocks == before.live_blocks + count);
        CHECK(full.live_bytes == before.live_bytes + bytes || *size > MEDIUM_MAX);
        CHECK(full.fullness[4] + 2 >= full.slabs);
        for (size_t i = 0; i < count; i++) {
            if (i % 8)
                free(blocks[i]);
        }
        CHECK(class_of(*size).live_blocks == before.live_blocks + (count + 7) / 8);
        malloc_trim(0);
        struct tcalloc_class_stats sparse = class_of(*size);
        CHECK(sparse.fullness[0] + 2 >= sparse.slabs && !sparse.cached_blocks);
    }
}

SCENARIO(structs_can_grow)
{
    struct {
        struct tcalloc_stats known;
        size_t future;
    } newer;
    free(filled_block(100, 1));
    memset(&newer, 0xff, sizeof newer);
    CHECK(tcalloc_get_stats(&newer.known, sizeof(size_t)) == sizeof(size_t));
    CHECK(newer.known.live == stats_now().live && newer.known.cached == SIZE_MAX);
    CHECK(tcalloc_get_stats(&newer.known, sizeof newer) == sizeof newer.known);
    CHECK(newer.known.mapped == stats_now().mapped && newer.future == 0);

    struct tcalloc_class_stats older;
    memset(&older, 0xff, sizeof older);
    tcalloc_get_classes(&older, 2, sizeof(size_t));
    CHECK(older.size == 16 && older.live_blocks == 32 && older.live_bytes == SIZE_MAX);
}

static bool finished;

/* The first thread keeps taking every lock, which the others must run into. */
static void *inspect_or_churn(void *index)
{
    while (index && !__atomic_load_n(&finished, __ATOMIC_RELAXED))
        chain_free(chain_allocate(5000, MIB));
    if (index)
        return NULL;
    FILE *nowhere = fopen("/dev/null", "w");
    for (size_t contended = 0, round = 0; !contended || round < 50; round++) {
        struct tcalloc_arena_stats arenas[16];
        CHECK(tcalloc_print_stats(nowhere, TCALLOC_TEXT) == 0);
        size_t count = tcalloc_get_arenas(arenas, COUNT_OF(arenas), sizeof *arenas);
        for (size_t i = 0; i < count; i++) {
            CHECK(arenas[i].used <= arenas[i].mapped);
            contended += arenas[i].contended;
        }
    }
    fclose(nowhere);
    __atomic_store_n(&finished, true, __ATOMIC_RELAXED);
    return NULL;
}

SCENARIO(shows_contention)
{
    run_threads(4, inspect_or_churn);
}

SCENARIO(prints)
{
    chain_allocate(961, 961 * 1000);
    chain_allocate(3 * MIB, 6 * MIB);
    CHECK(tcalloc_print_stats(stdout, (enum tcalloc_format)parse_number(arguments[0])) == 0);
}

SCENARIO(print_fails)
{
    FILE *full = fopen("/dev/full", "w");
    CHECK(tcalloc_print_stats(full, TCALLOC_JSON) == ENOSPC);
    CHECK(tcalloc_print_stats(stdout, (enum tcalloc_format)3) == EINVAL);
    CHECK(tcalloc_print_stats(NULL, TCALLOC_TEXT) == EINVAL);
    fclose(full);
}
