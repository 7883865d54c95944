/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making sampled blocks, and adding them up. */
#include "sample/profile.h"

#include "heap/upkeep.h"
#include "sample/dump.h"
#include "span/supply.h"
#include "trace/unwind.h"

#include <string.h>

/* A smaller heap has too few samples to be worth a file. */
#define FIRST_DOUBLING (8 * TC_MIB)

enum tc_profile_state tc_profile_state;

static size_t live_bytes;
static size_t next_doubling = FIRST_DOUBLING;

/* What a sample stands for: its block, divided by its chance. Size 0 counts as 1. */
static struct tc_tally estimate(size_t size)
{
    size_t bytes = tc_max(size, tc_profile_interval());
    return (struct tc_tally){bytes * TC_BLOCK_PARTS / tc_max(size, 1), size ? bytes : 0};
}

static void dump_if_doubled(size_t live)
{
    size_t due = tc_load(&next_doubling);
    if (live >= due && tc_compare_swap(&next_doubling, &due, (size_t)2 << tc_highest_bit(live)))
        tc_dump_write();
}

static void enter(struct tc_span *span, struct tc_site *site, size_t size, size_t small_size)
{
    struct tc_tally tally = estimate(size);
    tc_tally_add(&site->line.live, tally);
    span->sample.site = site;
    span->sample.size = size;
    span->sample.small_size = small_size;
    tc_store_release(&span->kind, TC_SAMPLED);
    dump_if_doubled(tc_atomic_add(&live_bytes, tally.bytes));
}

static TC_SLOW void record(struct tc_span *span, size_t size, size_t small_size)
{
    uintptr_t frames[TC_STACK_MOST];
    size_t depth = tc_unwind_sample(TC_THIS_FRAME, TC_STACK_MOST, frames);
    struct tc_site *site = tc_site_count(frames, depth, estimate(size));
    if (!site)
        return;
    enter(span, site, size, small_size);
}

/* The cache comes first, since that is where these spans are freed to. */
static struct tc_span *span_for_small(struct tc_cache *cache, size_t size, size_t alignment)
{
    struct tc_span *span = NULL;
    tc_upkeep_count(cache, size);
    if (cache && alignment <= TC_PAGE)
        span = tc_cache_pop_span(cache, size);
    /* What is left of a staggered block lacks the alignment of a class. */
    if (span && span->offset) {
        tc_span_free(span);
        span = NULL;
    }
    return span ? span
                : tc_span_alloc(tc_cache_arena(cache)->space, tc_round_up(size, TC_PAGE),
                                tc_max(alignment, TC_PAGE), 0);
}

void *tc_profile_alloc(struct tc_cache *cache, const struct tc_request *request)
{
    size_t size = request->size + request->spare;
    size_t aligned_size = tc_round_up(tc_max(size, 1), request->alignment);
    if (request->size > TC_SMALL_MAX || aligned_size > TC_SMALL_MAX) {
        void *block = tc_heap_alloc(cache, request);
        struct tc_span *span = tc_heap_live_span(block);
        if (span)
            record(span, tc_min(size, tc_span_usable(span)), 0);
        return block;
    }
    size_t usable = tc_classes[tc_class_of(aligned_size)].size;
    struct tc_span *span = span_for_small(cache, usable, request->alignment);
    if (!span)
        return tc_heap_alloc(cache, request);
    tc_heap_hand_out(span, request->size);
    record(span, size, usable);
    return request->zeroed ? memset(span->start, 0, size) : span->start;
}

void tc_profile_adopt(struct tc_span *span)
{
    record(span, tc_span_usable(span), 0);
}

bool tc_profile_forget(struct tc_span *span)
{
    if (tc_exchange(&span->kind, TC_ORDINARY) != TC_SAMPLED)
        return false;
    struct tc_tally tally = estimate(span->sample.size);
    tc_tally_add(&span->sample.site->line.live, (struct tc_tally){-tally.parts, -tally.bytes});
    tc_site_release(span->sample.site);
    tc_atomic_sub(&live_bytes, tally.bytes);
    return true;
}
