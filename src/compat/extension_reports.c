/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* MallocExtension's reports on the whole heap. */
#include "api/startup.h"
#include "arena/recast.h"
#include "block/whole.h"
#include "cache/threads.h"
#include "compat/extension.h"
#include "span/audit.h"
#include "stats/census.h"
#include "stats/figures.h"
#include "trace/array.h"

#include <limits.h>
#include <string.h>

struct buffer {
    char *next;
    size_t room;
};

static void to_buffer(void *context, const char *bytes, size_t length)
{
    struct buffer *buffer = context;
    length = tc_min(length, buffer->room);
    buffer->next = mempcpy(buffer->next, bytes, length);
    buffer->room -= length;
    *buffer->next = '\0';
}

void tc_ext_print_stats(TC_SELF, char *text, int size)
{
    if (size <= 0)
        return;
    *text = '\0';
    struct buffer buffer = {text, (size_t)size - 1};
    tc_start();
    tc_figures_print(&(struct tc_text){.sink = to_buffer, .context = &buffer}, TCALLOC_TEXT);
}

static void add_to_count(int *count, size_t more)
{
    *count = (int)tc_min((size_t)*count + more, INT_MAX);
}

/* A class counts under the number of bits in the mean size of its blocks. */
bool tc_ext_count_blocks(TC_SELF, int *blocks, size_t *bytes, int histogram[TC_HISTOGRAM_SIZE])
{
    struct tcalloc_class_stats classes[TC_CENSUS_CLASSES];
    tc_start();
    tc_census_classes(classes);
    *blocks = 0;
    *bytes = 0;
    memset(histogram, 0, TC_HISTOGRAM_SIZE * sizeof *histogram);
    for (const struct tcalloc_class_stats *row = classes; row < classes + TC_CENSUS_CLASSES;
         row++) {
        size_t mean = row->live_bytes / tc_max(row->live_blocks, 1);
        add_to_count(&histogram[mean ? tc_highest_bit(mean) + 1 : 0], row->live_blocks);
        add_to_count(blocks, row->live_blocks);
        *bytes += row->live_bytes;
    }
    return true;
}

struct free_list {
    size_t least_size, most_size, bytes;
    const char *type;
};

void tc_ext_free_lists(TC_SELF, struct tc_cxx_vector *lists)
{
    const size_t count = 3 * TC_CLASSES + 3;
    struct tcalloc_class_stats classes[TC_CENSUS_CLASSES];
    struct tc_cache_totals caches;
    struct tc_stats stats;
    tc_start();
    struct free_list *next = tc_cxx_vector_refill(lists, count * sizeof *next);
    if (!next)
        return;
    tc_census_classes(classes);
    tc_threads_count(&caches);
    tc_heap_stats(&stats);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        size_t least = cls ? classes[cls - 1].size + 1 : 1, size = classes[cls].size;
        size_t in_stores = tc_excess(classes[cls].cached_blocks, caches.blocks[cls]);
        *next++ = (struct free_list){least, size, caches.blocks[cls] * size, "tcmalloc.thread"};
        *next++ = (struct free_list){least, size, in_stores * size, "tcmalloc.transfer"};
        *next++ =
            (struct free_list){least, size, classes[cls].free_blocks * size, "tcmalloc.central"};
    }
    const size_t least = TC_SMALL_MAX + 1;
    *next++ = (struct free_list){least, TC_CACHED_MAX, caches.medium_bytes, "tcmalloc.thread"};
    *next++ = (struct free_list){least, INT64_MAX, stats.dirty, "tcmalloc.large"};
    *next = (struct free_list){least, INT64_MAX, stats.clean, "tcmalloc.large_unmapped"};
}

static void add_range(struct tc_span *span, void *ranges)
{
    enum tc_span_state state = tc_span_state(span);
    struct tc_ext_range range = {(uintptr_t)span->start, span->size, TC_RANGE_IN_USE, 1};
    if (state == TC_SPAN_SLAB) {
        range.fraction = (double)tc_slab_blocks_out(span->slab) / span->slab->blocks;
    } else if (state < TC_SPAN_SLAB) {
        range.type = state == TC_SPAN_CLEAN ? TC_RANGE_UNMAPPED : TC_RANGE_FREE;
        range.fraction = 0;
    }
    tc_array_append(ranges, &range, sizeof range);
}

/* The program sees the list once the locks are dropped, so it may allocate meanwhile. */
void tc_ext_ranges(TC_SELF, void *context, void (*visit)(void *, const struct tc_ext_range *))
{
    struct tc_array ranges = {0};
    tc_start();
    bool taken = tc_lock_all();
    tc_spans_walk(add_range, &ranges);
    tc_unlock_all(taken);
    for (size_t i = 0; i < ranges.size / sizeof(struct tc_ext_range); i++)
        visit(context, (struct tc_ext_range *)ranges.items + i);
    tc_array_drop(&ranges);
}
