/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathering and trimming. */
#include "heap/trim.h"

#include "arena/policy.h"
#include "cache/threads.h"
#include "span/purge.h"
#include "sys/clock.h"

/* So many trims in quick succession make a loop. Fewer would pass over a deliberate one. */
#define LOOP_TRIMS 64
/* A loop may keep about a slab of each class. */
#define MOST_IN_A_ROUND (TC_CLASSES * TC_SLAB_UNIT)

/* A lost update only shifts the next purge. */
static struct {
    uint64_t call_ms, purge_ms;
    size_t in_a_row; /* trims that each came soon after the one before */
    size_t idle;     /* what the last purge found, as far as that can pass for a loop's */
} last;

void tc_heap_gather(struct tc_cache *cache)
{
    if (cache)
        tc_cache_flush(cache);
    tc_threads_visit(SIZE_MAX, TC_QUIET_MS);
    tc_arenas_drain_stores(false);
}

static size_t idle_bytes(const struct tc_cache *cache)
{
    return tc_excess(tc_resident_bytes(), tc_bytes_out()) + (cache ? cache->held : 0);
}

/* A program that trims in a loop would take the same few blocks and pages again each time round. */
static bool would_be_missed(size_t idle, uint64_t now)
{
    bool soon = now < tc_load(&last.call_ms) + TC_QUIET_MS;
    size_t in_a_row = soon ? tc_load(&last.in_a_row) + 1 : 0;
    tc_store(&last.call_ms, now);
    tc_store(&last.in_a_row, in_a_row);
    return in_a_row >= LOOP_TRIMS && now < tc_load(&last.purge_ms) + TC_QUIET_MS &&
           idle < tc_load(&last.idle) + TC_LEAST_SURPLUS;
}

size_t tc_heap_trim(struct tc_cache *cache, size_t keep)
{
    size_t idle = idle_bytes(cache);
    if (would_be_missed(idle, tc_clock_ms()))
        return 0;
    /* Gathering can set off a purge by itself. */
    size_t before = tc_resident_bytes();
    tc_heap_gather(cache);
    size_t returned = tc_excess(before, tc_resident_bytes());
    returned += tc_arenas_purge_all() + tc_purge_all(keep);
    tc_store(&last.purge_ms, tc_clock_ms());
    tc_store(&last.idle, tc_min(idle, idle_bytes(cache) + MOST_IN_A_ROUND));
    return returned;
}
