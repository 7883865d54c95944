/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mapping memory for a space, and faulting it in. */
#include "span/fresh.h"

#include "span/purge.h"
#include "span/resident.h"

/* Past this, a block's huge pages are left to be faulted in: it may use only its first part. */
#define MOST_POPULATED (2 * TC_REGION)

struct request {
    size_t size;
    enum tc_use use;
    bool huge_pages;
};

static bool map_more(struct tc_space *space, size_t needed)
{
    needed = tc_round_up(needed, tc_page_size);
    size_t size = tc_max(
        tc_mapping_step(tc_min(tc_load(&space->mapped), tc_load(&space->grown)), needed), needed);
    char *start;
    while (!(start = tc_memory_map(size)) && size > needed)
        size = tc_max(tc_round_up(size / 4, tc_page_size), needed);
    if (!start)
        return false;

    struct tc_span *span = NULL;
    if (tc_pagemap_prepare(start, size)) {
        tc_space_lock(space);
        span = tc_space_new_record(space, start, size);
        if (span) {
            tc_raise(&space->grown, size);
            tc_space_adopt(space, span);
            tc_space_put(space, span, TC_SPAN_CLEAN);
        }
        tc_space_unlock(space);
    }
    if (!span)
        tc_memory_unmap(start, size);
    return span != NULL;
}

static bool may_pad(void)
{
    size_t padding = 0;
    size_t live = 0;
    tc_for_each_space (space) {
        padding += tc_load(&space->padding);
        live += tc_load(&space->used);
    }
    return tc_may_pad(padding, live);
}

static struct request prepare(struct tc_space *space, size_t size, enum tc_use use)
{
    bool huge_pages = tc_density_wants_huge_pages(&space->density, tc_load(&space->used), size);
    return (struct request){size, use, huge_pages};
}

/* Under the lock. For huge pages, takes the rest of the last region too if all of it is clean. */
static struct tc_span *claim(struct tc_space *space, struct tc_span *clean, char *start,
                             struct request request)
{
    char *region_end = tc_align_up(start + request.size, TC_REGION);
    size_t size = (size_t)(region_end - start);
    bool padded =
        request.huge_pages && size >= TC_REGION && region_end <= tc_span_end(clean) && may_pad();
    if (!padded || !tc_resident_add(size)) {
        size = request.size;
        if (!tc_resident_add(size))
            return NULL;
    }
    struct tc_span *span = tc_space_cut(space, clean, start, size);
    if (!span)
        tc_resident_remove(size);
    else if (size > request.size)
        tc_store(&space->padding, true);
    return span;
}

static void populate_small_pages(char *start, char *end)
{
    start = tc_align_up(start, tc_page_size);
    end = tc_align_down(end, tc_page_size);
    if (start < end)
        tc_memory_populate(start, (size_t)(end - start));
}

static void populate_huge_pages(struct tc_span *span, size_t wanted)
{
    char *first = tc_align_up(span->start, TC_REGION);
    char *end = tc_align_down(tc_span_end(span), TC_REGION);
    if (first >= end) {
        populate_small_pages(span->start, tc_span_end(span));
        return;
    }
    populate_small_pages(span->start, first);
    if ((size_t)(end - first) > MOST_POPULATED) {
        char *own_end = tc_align_down(span->start + wanted, TC_REGION);
        tc_memory_allow_huge_pages(first, (size_t)(own_end - first), true);
        span->advised = true;
        first = own_end;
    }
    if (first < end)
        tc_memory_populate_huge(first, (size_t)(end - first));
}

/* Outside the lock: faults in what is expected to be used, and frees any padding as dirty. */
static struct tc_span *settle(struct tc_space *space, struct tc_span *span, struct request request)
{
    if (!span)
        return NULL;
    tc_purge_for_growth(span->size, request.size);
    tc_density_note(&space->density, request.use, span->start, request.size, span->size);
    if (request.huge_pages)
        populate_huge_pages(span, request.size);
    else if (request.use == TC_USE_DENSE)
        populate_small_pages(span->start, tc_span_end(span));
    if (span->size == request.size)
        return span;

    tc_space_lock(space);
    tc_store(&space->padding, false);
    bool shortened = tc_space_shorten(space, span, request.size, span->zero);
    tc_space_unlock(space);
    if (shortened)
        return span;
    tc_span_withdraw_advice(span);
    tc_space_lock(space);
    tc_space_put(space, span, TC_SPAN_DIRTY);
    tc_space_unlock(space);
    return NULL;
}

struct tc_span *tc_fresh_alloc(struct tc_space *space, size_t size, size_t alignment,
                               enum tc_use use, bool may_map)
{
    struct request request = prepare(space, size, use);
    for (;;) {
        tc_space_lock(space);
        struct tc_span *clean = tc_lists_find(&space->clean_spans, size, alignment);
        struct tc_span *span =
            clean ? claim(space, clean, tc_align_up(clean->start, alignment), request) : NULL;
        tc_space_unlock(space);
        if (clean)
            return settle(space, span, request);
        if (!may_map || tc_resident_at_limit(size) || !map_more(space, size + alignment - TC_PAGE))
            return NULL;
    }
}

struct tc_span *tc_fresh_alloc_at(struct tc_space *space, char *start, size_t size)
{
    struct request request = prepare(space, size, TC_USE_UNKNOWN);
    tc_space_lock(space);
    struct tc_span *clean = tc_space_free_span_at(space, start);
    bool fits = clean && clean->state == TC_SPAN_CLEAN && clean->size >= size;
    struct tc_span *span = fits ? claim(space, clean, start, request) : NULL;
    tc_space_unlock(space);
    return settle(space, span, request);
}

void tc_span_withdraw_advice(struct tc_span *span)
{
    if (!span->advised)
        return;
    char *start = tc_align_up(span->start, tc_page_size);
    char *end = tc_align_down(tc_span_end(span), tc_page_size);
    tc_memory_allow_huge_pages(start, (size_t)(end - start), false);
    span->advised = false;
}
