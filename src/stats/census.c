/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting blocks and slabs by class. */
#include "stats/census.h"

#include "cache/threads.h"
#include "debug/ledger.h"
#include "span/audit.h"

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
    struct tc_debug_block debug;
    if (state == TC_SPAN_SLAB) {
        count_slab(classes, span->slab);
        return;
    }
    if (state < TC_SPAN_CACHED)
        return;
    bool live = state != TC_SPAN_CACHED;
    size_t size = span->size;
    if (tc_ledger_find(span->start, &debug) && debug.status.state != TC_GONE) {
        live = debug.status.state == TC_LIVE;
        size = state == TC_SPAN_HUGE ? size : debug.size;
    }
    row->live_blocks += live;
    row->live_bytes += live ? size : 0;
    row->cached_blocks += !live;
}

static void count_as_cached(struct tcalloc_class_stats *row, size_t blocks)
{
    blocks = tc_min(blocks, row->live_blocks);
    row->cached_blocks += blocks;
    row->live_blocks -= blocks;
    row->live_bytes = tc_excess(row->live_bytes, blocks * row->size);
}

static bool discount_small_debug_block(const struct tc_debug_block *block, void *context)
{
    if (block->kind == TC_SPANS)
        return true;
    struct tcalloc_class_stats *row = (struct tcalloc_class_stats *)context + block->kind;
    if (block->status.state == TC_FREED)
        count_as_cached(row, 1);
    else
        row->live_bytes = tc_excess(row->live_bytes, block->usable - block->size);
    return true;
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
        count_as_cached(&classes[cls], caches.blocks[cls]);
        tc_for_each_arena (arena)
            count_as_cached(&classes[cls], arena->shelves[cls].store.count);
    }
    tc_ledger_walk(discount_small_debug_block, classes);
}
