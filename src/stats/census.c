/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting blocks and slabs by class. */
#include "stats/census.h"

#include "block/find.h"
#include "cache/threads.h"
#include "span/audit.h"
#include "stats/totals.h"

static size_t large_class(size_t size)
{
    return TC_CLASSES + tc_highest_bit((size - 1) | TC_SMALL_MAX) - TC_SMALL_MAX_LOG;
}

static void count_slab(struct tcalloc_class_stats *classes, const struct tc_slab *slab)
{
    struct tcalloc_class_stats *row = &classes[tc_slab_class(slab)];
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    size_t out = (size_t)(shape->blocks - slab->free);
    row->slabs++;
    row->slab_bytes += shape->slab_size;
    row->free_blocks += slab->free;
    row->live_blocks += out;
    row->live_bytes += out * shape->size;
    row->fullness[out * (TC_COUNT_OF(row->fullness) - 1) / shape->blocks]++;
}

static void count_span(struct tc_span *span, void *context)
{
    struct tcalloc_class_stats *classes = context;
    struct tcalloc_class_stats *row = &classes[large_class(span->size)];
    enum tc_span_state state = tc_span_state(span);
    if (state == TC_SPAN_SLAB) {
        count_slab(classes, span->slab);
    } else if (state == TC_SPAN_CACHED) {
        row->cached_blocks++;
    } else if (state >= TC_SPAN_MEDIUM) {
        row->live_blocks++;
        row->live_bytes += span->size;
    }
}

static void count_as_cached(struct tcalloc_class_stats *row, size_t blocks, size_t size)
{
    blocks = tc_min(blocks, row->live_blocks);
    row->cached_blocks += blocks;
    row->live_blocks -= blocks;
    row->live_bytes = tc_excess(row->live_bytes, blocks * size);
}

/* The heap has counted all of a debug block's room as live. */
static void discount(struct tc_block *block, void *context)
{
    struct tcalloc_class_stats *row = context;
    row += tc_block_is_small(block) ? block->cls : large_class(block->room);
    if (block->state == TC_BLOCK_FREED)
        count_as_cached(row, 1, block->room);
    else
        row->live_bytes = tc_excess(row->live_bytes, block->room - tc_live_bytes_of(block));
}

void tc_census_classes(struct tcalloc_class_stats classes[TC_CENSUS_CLASSES])
{
    struct tc_cache_totals caches;
    for (size_t cls = 0; cls < TC_CENSUS_CLASSES; cls++) {
        classes[cls] = (struct tcalloc_class_stats){
            .size =
                cls < TC_CLASSES ? tc_classes[cls].size : 2 * TC_SMALL_MAX << (cls - TC_CLASSES)};
    }
    tc_spans_walk(count_span, classes);
    tc_threads_count(&caches);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        tc_for_each_arena (arena)
            caches.blocks[cls] += arena->shelves[cls].store.count;
        count_as_cached(&classes[cls], caches.blocks[cls], classes[cls].size);
    }
    tc_blocks_walk(TC_KIND(TC_DEBUG), discount, classes);
}
