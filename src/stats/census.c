/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting blocks and slabs by class. */
#include "stats/census.h"

#include "arena/recast.h"
#include "block/find.h"
#include "block/whole.h"
#include "cache/gate.h"
#include "cache/threads.h"
#include "debug/ledger.h"
#include "span/audit.h"
#include "stats/totals.h"
#include "user/whole.h"

static size_t large_class(size_t size)
{
    return TC_CLASSES + tc_highest_bit((size - 1) | TC_SMALL_MAX) - TC_SMALL_MAX_LOG;
}

static void count_live(struct tcalloc_class_stats *classes, size_t cls, size_t blocks)
{
    classes[cls].live_blocks += blocks;
    classes[cls].live_bytes += blocks * tc_classes[cls].size;
}

/* Each survivor counts in its own class. Returns their bytes. */
static size_t count_survivors(struct tcalloc_class_stats *classes,
                              const struct tc_survivors *survivors)
{
    size_t bytes = 0;
    for (size_t word = 0; survivors && word < tc_load(&survivors->words); word++) {
        for (uint64_t starts = tc_load(&tc_starts(survivors)[word]); starts; starts &= starts - 1) {
            struct tc_slab_part part =
                tc_survivor_at(survivors, (word * 64 + tc_lowest_bit(starts)) * TC_ALIGNMENT);
            count_live(classes, part.cls, 1);
            bytes += part.size;
        }
    }
    return bytes;
}

static void count_slab(struct tcalloc_class_stats *classes, const struct tc_slab *slab, size_t size)
{
    size_t cls = tc_class_of_key(tc_load(&slab->key));
    struct tcalloc_class_stats *row = &classes[cls];
    size_t out = tc_slab_blocks_out(slab);
    size_t bytes =
        out * tc_classes[cls].size + count_survivors(classes, tc_load_acquire(&slab->survivors));
    size_t capacity = tc_max((size_t)tc_load(&slab->blocks) * tc_classes[cls].size, bytes);
    row->slabs++;
    row->slab_bytes += size;
    row->free_blocks += tc_load(&slab->free);
    count_live(classes, cls, out);
    row->fullness[bytes * (TC_COUNT_OF(row->fullness) - 1) / tc_max(capacity, 1)]++;
}

/* It may hold any classes, so only its blocks are counted. */
static void count_user_slab(struct tcalloc_class_stats *classes, const struct tc_user_slab *slab)
{
    size_t blocks[TC_CLASSES] = {0};
    tc_user_slab_count(slab, blocks);
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        count_live(classes, cls, blocks[cls]);
}

static void count_span(struct tc_span *span, void *context)
{
    struct tcalloc_class_stats *classes = context;
    size_t size = tc_span_usable(span);
    struct tcalloc_class_stats *row = &classes[large_class(size)];
    enum tc_span_state state = tc_span_state(span);
    const struct tc_user_slab *user_slab = tc_member_slab(tc_span_member(span));
    if (user_slab) {
        count_user_slab(classes, user_slab);
    } else if (state == TC_SPAN_SLAB) {
        count_slab(classes, tc_load_acquire(&span->slab), size);
    } else if (state == TC_SPAN_CACHED) {
        row->cached_blocks++;
    } else if (state >= TC_SPAN_MEDIUM) {
        row->live_blocks++;
        row->live_bytes += size;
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
    tc_gate_notice_child(false);
    tc_threads_count(&caches);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        tc_for_each_arena (arena)
            caches.blocks[cls] += tc_load(&arena->depots[cls].count);
        count_as_cached(&classes[cls], caches.blocks[cls], classes[cls].size);
    }
    if (tc_debug_blocks_exist()) {
        bool taken = tc_lock_all();
        tc_blocks_walk(TC_KIND(TC_DEBUG), discount, classes);
        tc_unlock_all(taken);
    }
}
