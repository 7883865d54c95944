/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handing out the lowest free number. */
#include "compat/arenas.h"

#include "base/bits.h"
#include "sys/options_jemalloc.h"

#include <errno.h>

/* What the twelve bits in the flags can name, beside their special values. */
#define CACHE_IDS 4094

tcalloc_heap *tc_index_heaps[TC_INDICES];
static size_t highest_created;
static bool cache_ids[CACHE_IDS];

size_t tc_indices_automatic(void)
{
    return tc_min(tc_max(tc_jemalloc_narenas, TC_MAX_ARENAS), TC_INDICES);
}

size_t tc_indices_limit(void)
{
    return tc_max(tc_indices_automatic(), tc_load(&highest_created) + 1);
}

size_t tc_index_of(const tcalloc_heap *heap)
{
    for (size_t index = tc_indices_automatic(); heap && index < tc_indices_limit(); index++) {
        if (tc_load(&tc_index_heaps[index]) == heap)
            return index;
    }
    return 0;
}

static void raise_highest(size_t index)
{
    size_t highest = tc_load(&highest_created);
    while (highest < index && !tc_compare_swap(&highest_created, &highest, index))
        continue;
}

int tc_index_create(uint64_t *index)
{
    tcalloc_heap *heap = tcalloc_heap_create();
    for (size_t next = tc_indices_automatic(); heap && next < TC_INDICES; next++) {
        tcalloc_heap *none = NULL;
        if (!tc_load(&tc_index_heaps[next]) &&
            tc_compare_swap(&tc_index_heaps[next], &none, heap)) {
            raise_highest(next);
            *index = next;
            return 0;
        }
    }
    tcalloc_heap_destroy(heap);
    return EAGAIN;
}

int tc_index_destroy(size_t index)
{
    tcalloc_heap *heap = index < TC_INDICES ? tc_exchange(&tc_index_heaps[index], NULL) : NULL;
    tcalloc_heap_destroy(heap);
    return heap ? 0 : EFAULT;
}

int tc_cache_id_create(uint64_t *id)
{
    for (size_t next = 0; next < CACHE_IDS; next++) {
        if (!tc_load(&cache_ids[next]) && !tc_exchange(&cache_ids[next], true)) {
            *id = next;
            return 0;
        }
    }
    return EFAULT;
}

bool tc_cache_id_exists(size_t id)
{
    return id < CACHE_IDS && tc_load(&cache_ids[id]);
}

void tc_cache_id_destroy(size_t id)
{
    tc_store(&cache_ids[id], false);
}
