/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making sampled blocks, and adding them up. */
#include "sample/profile.h"

#include "base/shown.h"
#include "heap/upkeep.h"
#include "sample/dump.h"
#include "span/supply.h"
#include "sys/clock.h"
#include "trace/unwind.h"

#include <string.h>

/* A smaller heap has too few samples to be worth a file. */
#define FIRST_DOUBLING (8 * TC_MIB)

enum tc_profile_state tc_profile_state;
TC_SHOW(tc_profile_state);

/* What a sample stands for: its block, divided by its chance. Size 0 counts as 1. */
static struct tc_tally estimate(size_t size, size_t interval)
{
    size_t bytes = tc_max(size, interval);
    return (struct tc_tally){bytes * TC_BLOCK_PARTS / tc_max(size, 1), size ? bytes : 0};
}

static bool has_doubled(void)
{
    static size_t next_doubling = FIRST_DOUBLING;
    size_t live = tc_sites_live(TC_NOW).bytes;
    size_t due = tc_load(&next_doubling);
    return live >= due && tc_compare_swap(&next_doubling, &due, (size_t)2 << tc_highest_bit(live));
}

/* Of the threads that find a figure so far past its last mark, one is told. It moves the mark. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it misreads the atomic operation */
static bool has_advanced(size_t *mark, size_t figure, size_t step)
{
    size_t last = tc_load(mark);
    size_t past = tc_excess(figure, last);
    return step && past >= step && tc_compare_swap(mark, &last, figure - past % step);
}

/* It is asked only at a sample, since a profile without a new one tells nothing of growth. */
static bool file_is_due(void)
{
    static size_t bytes_mark, ms_mark;
    size_t now = tc_clock_ms();
    tc_compare_swap(&ms_mark, &(size_t){0}, now);
    bool due = has_doubled();
    due |= has_advanced(&bytes_mark, tc_sites_allocated(), tc_load(&tc_options.profile_every));
    due |= has_advanced(&ms_mark, now, tc_load(&tc_options.profile_seconds) * 1000);
    return due;
}

static TC_SLOW void record(struct tc_span *span, size_t size, size_t small_size)
{
    uintptr_t frames[TC_STACK_MOST];
    size_t depth = tc_unwind_sample(TC_THIS_FRAME, TC_STACK_MOST, frames);
    size_t interval = tc_profile_interval();
    struct tc_site *site = tc_site_count(frames, depth, interval, estimate(size, interval));
    if (!site)
        return;
    span->sample.site = site;
    span->sample.size = size;
    span->sample.small_size = small_size;
    tc_store_release(&span->kind, TC_SAMPLED);
    if (file_is_due())
        tc_dump_write();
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
    struct tc_site *site = span->sample.site;
    tc_site_release(site, estimate(span->sample.size, site->interval));
    return true;
}
