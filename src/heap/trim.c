/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathering and trimming. */
#include "heap/trim.h"

#include "arena/policy.h"
#include "cache/threads.h"
#include "span/purge.h"
#include "sys/clock.h"

/* The last trim that purged. A lost update only shifts the next one. */
static struct {
    uint64_t ms;
    size_t idle;       /* the bytes that it had to leave */
    unsigned in_a_row; /* trims that each came soon after the one before */
} last;

void tc_heap_gather(struct tc_cache *cache)
{
    if (cache)
        tc_cache_flush(cache);
    tc_threads_visit(SIZE_MAX, TC_QUIET_MS);
    tc_arenas_drain_stores(false);
}

static size_t idle_bytes(void)
{
    return tc_excess(tc_resident_bytes() + tc_arenas_free_bytes(), tc_bytes_in_use());
}

/* A program that trims in a loop would fault the same few pages in again each time round. */
static bool would_be_missed(uint64_t now)
{
    unsigned in_a_row = tc_load(&last.in_a_row);
    bool soon = now < tc_load(&last.ms) + TC_QUIET_MS;
    tc_store(&last.in_a_row, soon ? (unsigned)tc_min(in_a_row + 1, TC_LOOKS) : in_a_row / 2);
    return soon && in_a_row == TC_LOOKS && idle_bytes() < tc_load(&last.idle) + TC_LEAST_SURPLUS;
}

size_t tc_heap_trim(struct tc_cache *cache, size_t keep)
{
    /* Gathering can set off a purge by itself. */
    size_t before = tc_resident_bytes();
    tc_heap_gather(cache);
    size_t returned = tc_excess(before, tc_resident_bytes());
    if (would_be_missed(tc_clock_ms()))
        return returned;
    returned += tc_arenas_purge_all() + tc_purge_all(keep);
    tc_store(&last.ms, tc_clock_ms());
    tc_store(&last.idle, idle_bytes());
    return returned;
}
