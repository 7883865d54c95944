/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathering and trimming. */
#include "heap/trim.h"

#include "arena/pages.h"
#include "cache/threads.h"
#include "span/purge.h"

bool tc_heap_gather(struct tc_cache *cache)
{
    if (cache)
        tc_cache_flush(cache);
    bool more_later = tc_threads_visit(SIZE_MAX, TC_QUIET_MS);
    tc_arenas_drain_depots(false);
    return more_later;
}

/* Flushing so little would gain a few pages, and make the next calls fault them in again. */
static bool is_slight(const struct tc_cache *cache)
{
    size_t blocks = 0;
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        blocks += tc_bin_peek(cache, cls);
    return blocks <= TC_UNTRIMMED_BLOCKS && tc_cache_bytes(cache, 0) <= TC_UNTRIMMED_BYTES;
}

size_t tc_heap_trim(struct tc_cache *cache, size_t keep)
{
    /* Gathering can set off a purge by itself. */
    size_t before = tc_resident_bytes();
    tc_heap_gather(cache && is_slight(cache) ? NULL : cache);
    size_t returned = tc_excess(before, tc_resident_bytes());
    returned += tc_slabs_purge(TC_ALL_SLABS, SIZE_MAX, &TC_ENDLESS_SLICE);
    return returned + tc_purge_all(keep);
}
