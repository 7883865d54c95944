/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The figures of the present epoch. Of two threads that count at once, either may set each. */
#include "compat/figures.h"

#include "block/heaps.h"
#include "compat/arenas.h"
#include "span/resident.h"
#include "stats/census.h"
#include "stats/totals.h"
#include "sys/memory.h"

static uint64_t epoch, epoch_of_counts;
static size_t figures[TC_CLASSES][TC_FIGURES];

size_t tc_bytes_unpurged(const struct tc_stats *stats)
{
    return tc_max(tc_resident_bytes(), stats->live + stats->cached + stats->dirty);
}

void tc_epoch_advance(void)
{
    struct tc_stats stats;
    tc_stats_read(&stats);
    size_t dirty = tc_round_up(stats.dirty, tc_page_size);
    size_t active = tc_round_up(tc_bytes_unpurged(&stats) - stats.dirty, tc_page_size);
    size_t metadata = tc_round_up(stats.metadata, tc_page_size);
    const size_t now[] = {
        [TC_ALLOCATED] = stats.live,
        [TC_ACTIVE] = active,
        [TC_METADATA] = stats.metadata,
        [TC_RESIDENT] = active + dirty + metadata,
        [TC_MAPPED] = tc_max(tc_excess(stats.mapped, stats.clean), active) + metadata,
        [TC_RETAINED] = stats.clean,
        [TC_ACTIVE_PAGES] = active / tc_page_size,
        [TC_DIRTY_PAGES] = dirty / tc_page_size,
        [TC_THREADS] = stats.threads,
    };
    for (size_t i = 0; i < TC_COUNT_OF(now); i++)
        tc_store(&figures[0][i], now[i]);
    __atomic_add_fetch(&epoch, 1, __ATOMIC_RELEASE);
}

uint64_t tc_epoch(void)
{
    if (!tc_load_acquire(&epoch))
        tc_epoch_advance();
    return tc_load_acquire(&epoch);
}

/* False unless the index is that of a created arena. */
static bool add_created(size_t index, enum tc_figure figure, size_t cls, size_t *sum)
{
    struct tc_heap_figures heap;
    tcalloc_heap *handle = tc_index_heap(index);
    if (!handle || !tc_heaps_count(handle, &heap))
        return false;
    size_t active = tc_round_up(heap.slab_bytes + heap.other_bytes, tc_page_size);
    const size_t its[TC_FIGURES] = {
        [TC_RESIDENT] = active,
        [TC_MAPPED] = active,
        [TC_ACTIVE_PAGES] = active / tc_page_size,
        [TC_SMALL_BYTES] = heap.live - heap.other_bytes,
        [TC_LARGE_BYTES] = heap.other_bytes,
        [TC_LIVE_BLOCKS] = heap.blocks[cls],
        [TC_SLABS] = heap.slabs[cls],
    };
    *sum += its[figure];
    return true;
}

static size_t of_all_created(enum tc_figure figure, size_t cls)
{
    size_t sum = 0;
    for (size_t index = tc_indices_automatic(); index < tc_indices_limit(); index++)
        add_created(index, figure, cls, &sum);
    return sum;
}

static TC_SLOW void count_classes(void)
{
    struct tcalloc_class_stats classes[TC_CENSUS_CLASSES];
    size_t small = 0;
    size_t large = 0;
    tc_census_classes(classes);
    for (size_t cls = 0; cls < TC_CENSUS_CLASSES; cls++)
        *(cls < TC_CLASSES ? &small : &large) += classes[cls].live_bytes;
    tc_store(&figures[0][TC_SMALL_BYTES], small);
    tc_store(&figures[0][TC_LARGE_BYTES], large);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        tc_store(&figures[cls][TC_LIVE_BLOCKS], classes[cls].live_blocks);
        tc_store(&figures[cls][TC_SLABS], classes[cls].slabs);
    }
}

size_t tc_figure(enum tc_figure figure, size_t cls)
{
    uint64_t now = tc_epoch();
    if (figure >= TC_SMALL_BYTES && tc_load_acquire(&epoch_of_counts) != now) {
        count_classes();
        tc_store_release(&epoch_of_counts, now);
    }
    /* The census leaves the slabs of user heaps out. */
    return tc_load(&figures[cls][figure]) + (figure == TC_SLABS ? of_all_created(figure, cls) : 0);
}

bool tc_arena_figure(size_t index, enum tc_figure figure, size_t cls, uint64_t *value)
{
    *value = index ? 0 : tc_excess(tc_figure(figure, cls), of_all_created(figure, cls));
    return !index || add_created(index, figure, cls, value);
}
