/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library says of the blocks in recast slabs, and what it does with them. */
#include "recast/scene.h"

SCENARIO(measures_blocks)
{
    scene_build(arguments);
    for_each_held (block) {
        CHECK(malloc_usable_size(block->start) == block->size);
        for (size_t offset = 0; offset < block->size; offset += is_in_unit(block) ? 1 : 61)
            CHECK(tcalloc_remaining_bytes(block->start + offset) == block->size - offset);
    }
    scene_end();
}

SCENARIO(resizes_blocks)
{
    uint64_t random = 3;

    scene_build(arguments);
    for_each_held (block) {
        uintptr_t tag = (uintptr_t)block->start;
        size_t size = random_size(&random, 3, 15);
        CHECK((uintptr_t)(block->start = realloc(block->start, block->size - 1)) == tag);
        char *moved = realloc(block->start, size);
        CHECK(moved && malloc_usable_size(moved) >= size);
        CHECK(has_stamp(moved, block->size, size, tag));
        *block = (struct held){moved, malloc_usable_size(moved)};
        stamp(moved, block->size, (uintptr_t)moved);
    }
    scene_end();
}

SCENARIO(clears_blocks)
{
    struct held block;

    scene_build(arguments);
    do {
        block.start = calloc(1, scene.newest_size);
        CHECK(block.start && is_filled(block.start, scene.newest_size, 0));
        CHECK_AT_MOST(bytes_in_use(), 32 * MIB);
    } while (!is_in_unit(&block));
    scene_end();
}

static struct tcalloc_stats totals(void)
{
    struct tcalloc_stats stats;

    tcalloc_get_stats(&stats, sizeof stats);
    CHECK(stats.mapped == stats.live + stats.cached + stats.slab_free + stats.dirty + stats.clean);
    return stats;
}

/* `before` has the live blocks of each size before the scene was built. */
static void check_counts(char **sizes, const size_t *before, size_t live_before)
{
    size_t bytes = 0;

    for (; *sizes; sizes++, before++) {
        size_t size = parse_number(*sizes);
        struct tcalloc_class_stats row = class_of_size(size);
        size_t count = 0;
        for_each_held (block)
            count += block->size == size;
        CHECK(row.live_blocks == *before + count && row.live_bytes == row.live_blocks * size);
    }
    for_each_held (block)
        bytes += block->size;
    CHECK(totals().live == live_before + bytes);
}

SCENARIO(counts_blocks)
{
    char **sizes = arguments + 1;
    size_t before[8] = {0};
    size_t live_before = totals().live;
    size_t slab_free_before = totals().slab_free + totals().cached;
    uint64_t random = 4;

    for (size_t i = 0; sizes[i] && i < COUNT_OF(before); i++)
        before[i] = class_of_size(parse_number(sizes[i])).live_blocks;
    scene_build(arguments);
    check_counts(sizes, before, live_before);
    for_each_held (block) {
        if (random_below(&random, 2))
            scene_free(block);
    }
    /* In slabs with purged pages, the others have all gone straight back. */
    free(opaque(malloc(scene.newest_size)));
    CHECK(totals().cached > 0);
    check_counts(sizes, before, live_before);
    scene_end();
    check_counts(sizes, before, live_before);
    /* No slab is left behind. */
    CHECK_AT_MOST(totals().slab_free, slab_free_before);
}

struct walk {
    char *end; /* of the last block */
    size_t ours, others;
};

static int visit(const struct tcalloc_block *found, void *context)
{
    struct walk *walk = context;

    CHECK((uintptr_t)found->address >= (uintptr_t)walk->end);
    walk->end = (char *)found->address + found->size;
    for_each_held (block) {
        if (block->start == found->address) {
            CHECK(block->size == found->size);
            walk->ours++;
            return 0;
        }
    }
    walk->others++;
    return 0;
}

SCENARIO(walks_the_heap)
{
    struct walk before = {0};
    struct walk walk = {0};
    size_t count = 0;

    CHECK(tcalloc_heap_walk(visit, &before) == 0);
    scene_build(arguments);
    /* These stay in the cache. */
    for_each_held (block) {
        if ((block - scene.blocks) % 64 == 0)
            scene_free(block);
        else
            count++;
    }
    CHECK(tcalloc_heap_walk(visit, &walk) == 0);
    CHECK(walk.ours == count && walk.others == before.others);
    scene_end();
}

enum { ZONES = 24 };

/* The size that, with its red zones, is in this class or the smallest that can hold them. */
static size_t debug_size_for(size_t class_size)
{
    return (class_size > 32 ? class_size : 32) - ZONES;
}

static size_t reports;

static int count_report(const struct tcalloc_report *report)
{
    CHECK(report->fault == TCALLOC_LEAK);
    reports++;
    return 1;
}

/* A thread's stack goes with it, so it leaves no stray pointer for the scan to find. */
static void *hang_a_block_on_each(void *unused)
{
    for_each_held (block)
        *(void **)block->start = filled_block(debug_size_for(block->size), 0);
    return unused;
}

static void *cut_those_in_the_unit_off(void *count)
{
    for_each_held (block) {
        if (is_in_unit(block)) {
            free(block->start);
            block->start = NULL;
            ++*(size_t *)count;
        }
    }
    return NULL;
}

SCENARIO(finds_leaks)
{
    size_t lost = 0;

    scene_build(arguments);
    tcalloc_set_report_handler(count_report);
    tcalloc_debug_begin();
    run_in_thread(hang_a_block_on_each, NULL);
    CHECK(tcalloc_check_leaks() == 0 && reports == 0);
    run_in_thread(cut_those_in_the_unit_off, &lost);
    CHECK(tcalloc_check_leaks() == lost && lost > 0 && reports > 0);
    tcalloc_check_heap();
}

static bool shares_a_unit_with_another_size(const char *pointer, size_t size)
{
    for_each_held (block) {
        if ((uintptr_t)block->start / UNIT == (uintptr_t)pointer / UNIT && block->size != size)
            return true;
    }
    return false;
}

/* Some blocks of the recast slabs are in the cache by then. */
SCENARIO(turns_debug_mode_on)
{
    static char *made[600];

    scene_build(arguments);
    for_each_held (block) {
        if ((block - scene.blocks) % 3 == 0)
            scene_free(block);
    }
    tcalloc_debug_begin();
    for (char **each = arguments + 1; *each; each++) {
        size_t size = debug_size_for(parse_number(*each));
        for (size_t i = 0; i < COUNT_OF(made); i++) {
            made[i] = filled_block(size, 1);
            CHECK(tcalloc_remaining_bytes(made[i]) == size);
            /* The ledger has records for one class in each unit. */
            CHECK(!shares_a_unit_with_another_size(made[i], size + ZONES));
        }
        tcalloc_check_heap();
        for (size_t i = 0; i < COUNT_OF(made); i++)
            free(made[i]);
    }
    malloc_trim(0);
    scene_end();
}
