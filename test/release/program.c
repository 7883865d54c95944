/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program of release 1.0's time. It must use nothing that a later header adds. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <tcalloc.h>

#include "support/check.h"

enum { KEPT = 100, KEPT_SIZE = 1024, LARGE_SIZE = 40 << 20, FENCE = 0x5a };

static void *volatile kept[KEPT];
static void *volatile large;

/* Each struct is followed by bytes that a library with a longer one must leave alone. */
#define FENCED(type, name)       \
    struct {                     \
        type value;              \
        unsigned char fence[64]; \
    }(name);                     \
    memset(&(name), FENCE, sizeof(name))

static void keep_blocks(void)
{
    for (size_t i = 0; i < KEPT; i++)
        kept[i] = malloc(KEPT_SIZE);
    large = malloc(LARGE_SIZE);
}

static void use_statistics(void)
{
    FENCED(struct tcalloc_stats, stats);
    FENCED(struct tcalloc_footprint, footprint);
    FENCED(struct tcalloc_arena_stats, arena);
    static struct tcalloc_class_stats classes[200];

    tcalloc_thread_flush();
    CHECK(tcalloc_get_stats(&stats.value, sizeof stats.value) == sizeof stats.value);
    CHECK(stats.value.huge == LARGE_SIZE && stats.value.threads == 1 && stats.value.arenas == 1);
    CHECK(stats.value.mapped == stats.value.live + stats.value.cached + stats.value.slab_free +
                                    stats.value.dirty + stats.value.clean);
    CHECK(tcalloc_get_footprint(&footprint.value, sizeof footprint.value) ==
          sizeof footprint.value);
    CHECK(footprint.value.resident == footprint.value.slabs + footprint.value.large +
                                          footprint.value.unused + footprint.value.metadata);
    CHECK(tcalloc_get_arenas(&arena.value, 1, sizeof arena.value) == 1);
    CHECK(arena.value.mapped == stats.value.mapped);
    CHECK(stats.fence[0] == FENCE && footprint.fence[0] == FENCE && arena.fence[0] == FENCE);

    size_t count = tcalloc_get_classes(classes, COUNT_OF(classes), sizeof *classes);
    size_t row = 0;
    CHECK_AT_MOST(count, COUNT_OF(classes));
    while (row < count && classes[row].size < KEPT_SIZE)
        row++;
    CHECK(row < count && classes[row].live_blocks == KEPT);
}

static int count_kept(const struct tcalloc_block *block, void *count)
{
    *(size_t *)count += block->size == KEPT_SIZE;
    return 0;
}

static struct tcalloc_report last_report;

static int carry_on(const struct tcalloc_report *report)
{
    last_report = *report;
    return 1;
}

static void use_debug_mode(void)
{
    size_t count = 0;

    CHECK(tcalloc_heap_walk(count_kept, &count) == 0 && count == KEPT);
    CHECK(tcalloc_set_report_handler(carry_on) == NULL);
    tcalloc_debug_begin();
    size_t from = tcalloc_serial_now();
    char *volatile block = malloc(KEPT_SIZE);
    size_t to = tcalloc_serial_now();
    CHECK(tcalloc_remaining_bytes(block + 24) == KEPT_SIZE - 24);
    CHECK(tcalloc_heap_walk_between(from, to, count_kept, &count) == 0 && count == KEPT + 1);
    CHECK(tcalloc_report_between(from, to) == 1 && last_report.fault == TCALLOC_LEAK);
    CHECK(tcalloc_expect_leak(block) && tcalloc_check_leaks() == 0);
    block[KEPT_SIZE] = 0;
    tcalloc_check_heap();
    CHECK(last_report.fault == TCALLOC_OVERFLOW && last_report.block == block);
    CHECK(last_report.size == KEPT_SIZE && last_report.offset == KEPT_SIZE);
    free(block);
    tcalloc_debug_end();
}

static int release_large(size_t size)
{
    int had_one = large != NULL;

    CHECK(size == LARGE_SIZE);
    free(large);
    large = NULL;
    return had_one;
}

/* Needs limit=64m. */
static void use_limit(void)
{
    CHECK(tcalloc_set_limit_handler(release_large) == NULL);
    void *second = malloc(LARGE_SIZE);
    CHECK(second != NULL && large == NULL);
    free(second);
}

static __attribute__((noinline)) void lose_in_cache(void)
{
    kept[0] = malloc(1);
}

static __attribute__((noinline)) void lose_in_parser(void)
{
    kept[0] = malloc(2);
}

static __attribute__((noinline)) void lose_in_table_grow(void)
{
    kept[0] = malloc(4);
}

static __attribute__((noinline)) void lose_in_cache_too(void)
{
    kept[0] = malloc(8);
}

static void leak(void)
{
    lose_in_cache_too();
    lose_in_cache();
    lose_in_parser();
    lose_in_table_grow();
    kept[0] = malloc(16);
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";

    if (strcmp(task, "leak") == 0) {
        leak();
        return 0;
    }
    if (strcmp(task, "profile") == 0) {
        CHECK(tcalloc_profile_start("program") == 0);
        keep_blocks();
        tcalloc_profile_stop();
        return tcalloc_profile_dump();
    }
    keep_blocks();
    if (strcmp(task, "json") == 0)
        return tcalloc_print_stats(stdout, TCALLOC_JSON);
    use_statistics();
    use_debug_mode();
    use_limit();
    puts(tcalloc_version());
    return 0;
}
