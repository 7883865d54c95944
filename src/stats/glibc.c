/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every line and element that glibc prints, for the scripts that read them. Its "fast" blocks are
 * our cached ones. A space that arenas share stands under the first of them.
 */
#include "stats/glibc.h"

#include "arena/arena.h"
#include "span/mappings.h"
#include "stats/figures.h"
#include "stats/totals.h"

struct amount {
    size_t count, size;
};

struct heap {
    struct amount fast, rest;
    size_t mapped, most_mapped, in_use;
};

static struct amount free_in_slabs(const struct tc_arena *arena, size_t cls)
{
    size_t count = tc_load(&arena->shelves[cls].free);
    return (struct amount){count, count * tc_classes[cls].size};
}

static struct heap read_heap(size_t index)
{
    const struct tc_arena *arena = &tc_arenas[index];
    const struct tc_space *space = &tc_spaces[index];
    struct heap heap = {.mapped = tc_load(&space->mapped),
                        .most_mapped = tc_load(&space->most_mapped),
                        .in_use = tc_load(&space->used)};
    heap.rest.size = tc_excess(heap.mapped, heap.in_use);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        struct amount free = free_in_slabs(arena, cls);
        size_t stored = tc_load(&arena->depots[cls].count);
        heap.fast.count += stored;
        heap.fast.size += stored * tc_classes[cls].size;
        heap.rest.count += free.count;
        heap.rest.size += free.size;
        heap.in_use = tc_excess(heap.in_use, free.size);
    }
    return heap;
}

static void add_bytes(struct tc_text *text, size_t system, size_t in_use)
{
    tc_text_add(text, "system bytes     = %10zu\nin use bytes     = %10zu\n", system, in_use);
}

void tc_print_malloc_stats(struct tc_text *text)
{
    struct tc_stats stats;
    tc_stats_read(&stats);
    tc_figures_print(text, TCALLOC_SUMMARY);
    for (size_t i = 0; i < stats.arenas; i++) {
        struct heap heap = read_heap(i);
        tc_text_add(text, "Arena %zu:\n", i);
        add_bytes(text, heap.mapped, heap.in_use);
    }
    tc_text_add(text, "Total (incl. mmap):\n");
    add_bytes(text, stats.mapped, stats.live);
    tc_text_add(text, "max mmap regions = %10zu\nmax mmap bytes   = %10zu\n",
                tc_load(&tc_huge_peaks.blocks), tc_load(&tc_huge_peaks.bytes));
    tc_text_flush(text);
}

static void add_total(struct tc_text *text, const char *type, struct amount amount)
{
    tc_text_add(text, "<total type=\"%s\" count=\"%zu\" size=\"%zu\"/>\n", type, amount.count,
                amount.size);
}

static void add_system(struct tc_text *text, size_t mapped, size_t most_mapped)
{
    tc_text_add(text,
                "<system type=\"current\" size=\"%zu\"/>\n<system type=\"max\" size=\"%zu\"/>\n"
                "<aspace type=\"total\" size=\"%zu\"/>\n<aspace type=\"mprotect\" size=\"%zu\"/>\n",
                mapped, tc_max(mapped, most_mapped), mapped, mapped);
}

static void add_sizes(struct tc_text *text, const struct tc_arena *arena)
{
    tc_text_add(text, "<sizes>\n");
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        struct amount free = free_in_slabs(arena, cls);
        if (free.count)
            tc_text_add(text, "  <size from=\"%u\" to=\"%u\" total=\"%zu\" count=\"%zu\"/>\n",
                        tc_classes[cls].size, tc_classes[cls].size, free.size, free.count);
    }
    tc_text_add(text, "</sizes>\n");
}

void tc_print_malloc_info(struct tc_text *text)
{
    struct tc_stats stats;
    size_t most_mapped = 0;
    tc_stats_read(&stats);
    tc_text_add(text, "<malloc version=\"1\">\n");
    for (size_t i = 0; i < stats.arenas; i++) {
        struct heap heap = read_heap(i);
        tc_text_add(text, "<heap nr=\"%zu\">\n", i);
        add_sizes(text, &tc_arenas[i]);
        add_total(text, "fast", heap.fast);
        add_total(text, "rest", heap.rest);
        add_system(text, heap.mapped, heap.most_mapped);
        tc_text_add(text, "</heap>\n");
        most_mapped += heap.most_mapped;
    }
    add_total(text, "fast", (struct amount){stats.cached_blocks, stats.cached});
    add_total(
        text, "rest",
        (struct amount){stats.free_blocks, tc_excess(stats.mapped, stats.live + stats.cached)});
    add_total(text, "mmap", (struct amount){stats.huge_blocks, stats.huge});
    add_system(text, stats.mapped - stats.huge, most_mapped);
    tc_text_add(text, "</malloc>\n");
    tc_text_flush(text);
}
