/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adding up the layers' counters. */
#include "heap/stats.h"

#include "cache/gate.h"
#include "cache/threads.h"
#include "span/resident.h"

#include <string.h>

static void add_arena(struct tc_stats *stats, struct tc_arena *arena)
{
    tc_for_each_shelf (shelf, arena) {
        stats->free_blocks += tc_load(&shelf->free);
        stats->slab_free += tc_load(&shelf->free_bytes);
    }
    for (size_t index = 0; index < TC_ALL_CLASSES; index++) {
        size_t count = tc_load(&arena->depots[index].count);
        stats->cached_blocks += index < TC_CLASSES ? count : 0;
        stats->cached += count * tc_load(&arena->depots[index].size);
    }
    stats->by_arena[arena->index].threads = tc_load(&arena->threads);
    stats->by_arena[arena->index].contended = tc_load(&arena->contended);
    stats->arenas++;
}

/* A shared space is listed under the first of its arenas. Returns its bytes in use. */
static size_t add_space(struct tc_stats *stats, struct tc_space *space)
{
    struct tcalloc_arena_stats *first = &stats->by_arena[tc_space_index(space)];
    tc_space_lock(space);
    size_t used = space->used;
    stats->dirty += space->dirty;
    stats->clean += tc_space_clean(space);
    stats->mapped += space->mapped + space->huge_bytes;
    stats->huge += space->huge_bytes;
    stats->huge_blocks += space->huge_blocks;
    first->mapped = space->mapped + space->huge_bytes;
    first->used = used + space->huge_bytes;
    tc_space_unlock(space);
    return used;
}

void tc_heap_stats(struct tc_stats *stats)
{
    struct tc_cache_totals caches;
    size_t used = 0;
    memset(stats, 0, sizeof *stats);
    tc_gate_notice_child(false);
    tc_threads_count(&caches);
    tc_for_each_arena (arena)
        add_arena(stats, arena);
    tc_for_each_space (space)
        used += add_space(stats, space);
    stats->held = tc_load(&tc_resident.bytes);
    stats->peak = tc_load(&tc_resident.peak);
    stats->purged = tc_load(&tc_resident.purged);
    stats->refaulted = tc_min(tc_load(&tc_resident.refaulted), stats->purged);
    stats->threads = caches.caches;
    stats->metadata = tc_metadata_size() + caches.mapped_bytes;
    stats->cached += caches.medium_bytes;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        stats->cached += caches.blocks[cls] * tc_classes[cls].size;
        stats->cached_blocks += caches.blocks[cls];
    }
    size_t padding = 0, huge_padding = 0;
    tc_for_each_space (space) {
        padding += tc_load(&space->padding);
        huge_padding += tc_load(&space->huge_padding);
    }
    stats->huge = tc_excess(stats->huge, huge_padding);
    stats->live = tc_excess(used, stats->slab_free + padding + stats->cached) + stats->huge;
    stats->slab_free += padding + huge_padding;
}
