/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filing a user heap's slabs, and making and dropping them. */
#include "user/lanes.h"

#include "heap/side.h"
#include "span/resident.h"

#include <string.h>

/* A shared lane stops growing here: cheaper young heaps, against gaps that fit nothing. */
#define SHARED_MOST (256 * TC_KIB)
/* A class's new slab is one part in this many of the heap, so all their free ends are under half.
 */
#define OWN_SLAB_SHARE (2 * TC_CLASSES)
#define OWN_SLAB_LEAST_BLOCKS 4
/* A slab is searched again once one part in this many is free: fewer searches, more idle memory. */
#define SEARCH_SHARE 16
/* In a shared lane most small gaps fit nothing, so it takes more. */
#define SHARED_SEARCH_SHARE 3
/* Empty slabs that a heap may keep, so that a block which comes and goes does not make one. */
#define KEPT_MOST (2 * TC_USER_SLAB_MAX)

static size_t bytes_of(const struct tc_user_slab *slab)
{
    return slab->units * TC_ALIGNMENT;
}

void tc_lane_add(struct tc_user_heap *heap, struct tc_user_slab *slab)
{
    struct tc_user_slab *first = heap->lanes[slab->lane];
    slab->next = slab->limit = slab->freed = 0;
    slab->after = first ? first : slab;
    slab->before = first ? first->before : slab;
    slab->after->before = slab->before->after = slab;
    if (!first)
        heap->lanes[slab->lane] = slab;
}

static void unfile(struct tc_user_heap *heap, struct tc_user_slab *slab)
{
    if (heap->lanes[slab->lane] == slab)
        heap->lanes[slab->lane] = slab->after == slab ? NULL : slab->after;
    slab->after->before = slab->before;
    slab->before->after = slab->after;
    slab->after = slab->before = NULL;
}

static bool is_worth_a_search(const struct tc_user_slab *slab)
{
    return slab->freed >= (slab->lane < TC_SHARED_LANE ? slab->units / SEARCH_SHARE
                                                       : slab->units / SHARED_SEARCH_SHARE);
}

/* Ends a place that has lost its start. */
TC_INLINE void make_gap(struct tc_user_heap *heap, struct tc_user_slab *slab, struct tc_run run)
{
    tc_edge_flip(slab, TC_STOP, run.stop);
    slab->freed = (uint16_t)tc_min(slab->freed + run.stop - run.start, slab->units);
    if (tc_unlikely(!slab->after) && is_worth_a_search(slab))
        tc_lane_add(heap, slab);
}

void tc_lanes_unpark(struct tc_user_heap *heap)
{
    struct tc_user_shard *shard = heap->shard;
    tc_assert(heap == shard->changing_heap);
    for (; shard->parked_classes; shard->parked_classes &= shard->parked_classes - 1) {
        size_t cls = tc_lowest_bit(shard->parked_classes);
        while (shard->parked_count[cls]) {
            struct tc_parked_place place = tc_parked_take(shard, cls);
            size_t stop = place.start + tc_classes[cls].size / TC_ALIGNMENT;
            make_gap(heap, tc_parked_slab(place), (struct tc_run){place.start, stop});
        }
        tc_compiler_barrier();
    }
}

static void stop_keeping(struct tc_user_heap *heap, struct tc_user_slab *slab)
{
    heap->kept_bytes -= slab->kept ? (uint32_t)bytes_of(slab) : 0;
    slab->kept = false;
}

struct tc_user_slab *tc_lane_seek(struct tc_user_heap *heap, size_t lane, size_t size,
                                  size_t alignment)
{
    for (struct tc_user_slab *slab; (slab = heap->lanes[lane]);) {
        /* An empty slab may be too small for this block, and is still good for the next. */
        if (!slab->used && bytes_of(slab) < size)
            return NULL;
        if (tc_user_slab_seek(slab, size, alignment)) {
            if (tc_unlikely(slab->purged) && !tc_resident_add(tc_user_slab_purged_bytes(slab))) {
                slab->limit = slab->next;
                return NULL;
            }
            slab->purged = 0;
            stop_keeping(heap, slab);
            return slab;
        }
        if (!slab->used && !slab->next)
            return NULL;
        unfile(heap, slab);
        if (is_worth_a_search(slab) || !slab->used)
            tc_lane_add(heap, slab);
    }
    return NULL;
}

static void *search(struct tc_user_heap *heap, size_t cls, size_t alignment)
{
    size_t size = tc_classes[cls].size;
    struct tc_user_slab *slab = tc_lane_seek(heap, cls, size, alignment);
    if (!slab)
        slab = tc_lane_seek(heap, tc_shared_lane_for(size), size, alignment);
    return slab ? tc_lane_cut(heap->shard, heap, slab, size) : NULL;
}

void *tc_lanes_take(const tcalloc_heap *handle, size_t cls)
{
    struct tc_user_heap *heap = tc_user_open(handle);
    if (tc_unlikely(!heap))
        return NULL;
    void *block = tc_lanes_take_next(heap->shard, handle, cls);
    if (!block)
        block = search(heap, cls, TC_ALIGNMENT);
    tc_user_unlock(heap);
    return block;
}

struct plan {
    size_t lane, size, alignment;
};

/* Slabs come in three sizes, so that those of one heap serve the next. */
static size_t slab_size_for(size_t wanted)
{
    return wanted <= TC_PAGE ? TC_PAGE : wanted <= 4 * TC_PAGE ? 4 * TC_PAGE : TC_USER_SLAB_MAX;
}

static struct plan plan_slab(const struct tc_user_heap *heap, size_t cls)
{
    size_t size = tc_classes[cls].size;
    size_t lane = tc_shared_lane_for(size);
    size_t shared = heap->shared_bytes[lane - TC_SHARED_LANE];
    if (shared < SHARED_MOST)
        return (struct plan){lane, slab_size_for(tc_max(2 * shared, size)), TC_PAGE};
    size_t most =
        slab_size_for(tc_max(heap->slab_bytes / OWN_SLAB_SHARE, OWN_SLAB_LEAST_BLOCKS * size));
    /* A packed copy keeps its alignment, and must still fit every gap of its class. */
    return (struct plan){cls, tc_round_up(most / size * size, TC_PAGE),
                         tc_max((size_t)1 << tc_lowest_bit(size), TC_PAGE)};
}

/* Makes a span the first slab of its lane. */
static void open_slab(struct tc_user_heap *heap, struct tc_user_slab *slab, struct tc_span *span,
                      struct plan plan)
{
    tc_user_slab_init(slab, plan.size, plan.lane);
    tc_member_join(heap, &slab->member, span->start, TC_ORDINARY, &span->member);
    tc_lane_add(heap, slab);
    heap->lanes[plan.lane] = slab;
    slab->limit = slab->units;
    tc_raise(&heap->slab_bytes, span->size);
    if (plan.lane >= TC_SHARED_LANE)
        heap->shared_bytes[plan.lane - TC_SHARED_LANE] += (uint32_t)plan.size;
    /* So that free finds it with one look. */
    for (char *page = span->start; page < tc_span_end(span); page += TC_PAGE)
        tc_pagemap_set(page, span);
}

struct tc_spent_slab tc_lane_drop(struct tc_user_heap *heap, struct tc_user_slab *slab)
{
    struct tc_spent_slab spent = {tc_user_slab_span(slab), tc_user_slab_purged_bytes(slab)};
    tc_lanes_unpark(heap);
    if (slab->after)
        unfile(heap, slab);
    stop_keeping(heap, slab);
    tc_lower(&heap->slab_live, slab->used * TC_ALIGNMENT);
    tc_lower(&heap->slab_bytes, spent.span->size);
    if (slab->lane >= TC_SHARED_LANE)
        heap->shared_bytes[slab->lane - TC_SHARED_LANE] -= (uint32_t)bytes_of(slab);
    tc_member_leave(&slab->member);
    tc_user_put_record(heap, slab->member.record_kind, slab);
    return spent;
}

/* The span is got with the heap unlocked, since that may take long, or purge this very heap. */
static void *alloc_in_new_slab(const struct tc_request *request, size_t cls, struct plan plan,
                               bool inside_gate)
{
    struct tc_request whole = {.size = plan.size,
                               .alignment = tc_max(request->alignment, plan.alignment),
                               .as_span = true};
    void *start = inside_gate ? tc_heap_alloc(tc_thread_cache(), &whole) : tc_side_alloc(&whole);
    if (!start)
        return NULL;
    void *block = NULL;
    struct tc_span *span = tc_heap_live_span(start);
    struct tc_user_heap *heap = tc_user_open(request->heap);
    if (heap) {
        struct tc_user_slab *slab = tc_user_take_record(heap, tc_user_slab_record_kind(plan.size));
        if (slab) {
            open_slab(heap, slab, span, plan);
            block = tc_lane_cut(heap->shard, heap, slab, tc_classes[cls].size);
        }
        tc_user_unlock(heap);
    }
    if (tc_unlikely(!block)) {
        struct tc_block unused;
        tc_heap_locate(start, &unused);
        (void)(inside_gate ? tc_heap_free(tc_thread_cache(), &unused) : tc_side_free(&unused));
    }
    return block;
}

void *tc_lanes_alloc(const struct tc_request *request, bool inside_gate)
{
    size_t cls =
        tc_class_of(tc_round_up(tc_max(request->size + request->spare, 1), request->alignment));
    struct tc_user_heap *heap = tc_user_open(request->heap);
    if (!heap)
        return NULL;
    void *block = search(heap, cls, request->alignment);
    if (!block && heap->shard->parked_classes) {
        tc_lanes_unpark(heap);
        block = search(heap, cls, request->alignment);
    }
    struct plan plan = block ? (struct plan){0} : plan_slab(heap, cls);
    tc_user_unlock(heap);
    if (!block)
        block = alloc_in_new_slab(request, cls, plan, inside_gate);
    return block && request->zeroed ? memset(block, 0, request->size + request->spare) : block;
}

static TC_SLOW struct tc_spent_slab keep_or_drop(struct tc_user_heap *heap,
                                                 struct tc_user_slab *slab)
{
    tc_lanes_unpark(heap);
    if (heap->lanes[slab->lane] != slab || heap->kept_bytes + bytes_of(slab) > KEPT_MOST)
        return tc_lane_drop(heap, slab);
    slab->next = slab->limit = slab->freed = 0;
    slab->kept = true;
    heap->kept_bytes += (uint32_t)bytes_of(slab);
    return (struct tc_spent_slab){NULL, 0};
}

/* The block that starts at `p`, if the slab is still this heap's. Otherwise it is empty. */
TC_INLINE struct tc_run block_at(const struct tc_user_heap *heap, const struct tc_user_slab *slab,
                                 const void *p)
{
    size_t offset = (uintptr_t)p - (uintptr_t)tc_load(&slab->member.start);
    size_t start = offset / TC_ALIGNMENT;
    if (tc_unlikely(tc_load(&slab->member.heap) != heap || offset % TC_ALIGNMENT ||
                    start >= slab->units || !tc_edge_is_at(slab, TC_START, start)))
        return (struct tc_run){0, 0};
    return (struct tc_run){start, tc_stop_of_block_at(slab, start)};
}

TC_INLINE void take_back(struct tc_user_shard *shard, struct tc_user_heap *heap,
                         struct tc_user_slab *slab, struct tc_run run)
{
    size_t size = tc_run_bytes(run);
    size_t cls = tc_class_of(size);
    tc_user_announce(&shard->changing_slab, slab);
    tc_edge_flip(slab, TC_START, run.start);
    slab->used -= (uint16_t)(run.stop - run.start);
    tc_store_plain(&heap->slab_live, heap->slab_live - size);
    if (tc_likely(tc_has_room_to_park(shard, cls, size)))
        tc_park(shard, cls, slab, run.start);
    else
        make_gap(heap, slab, run);
}

bool tc_lanes_free_as_owner(struct tc_user_slab *slab, const void *p)
{
    struct tc_cache *cache = tc_thread_cache();
    struct tc_user_heap *heap = tc_load_acquire(&slab->member.heap);
    if (tc_unlikely(!cache || !heap))
        return false;
    struct tc_user_shard *shard = heap->shard;
    if (tc_unlikely(!tc_bias_enter(&shard->bias, cache)))
        return false;
    struct tc_run run = block_at(heap, slab, p);
    /* The locked path makes the room for parked places, and sees to a slab that empties. */
    bool frees = run.stop && shard->parked && shard->changing_heap == heap &&
                 run.stop - run.start < slab->used;
    if (tc_likely(frees))
        take_back(shard, heap, slab, run);
    tc_bias_leave(cache);
    return frees;
}

bool tc_lanes_free(struct tc_user_slab *slab, const void *p, struct tc_spent_slab *spent)
{
    struct tc_user_heap *heap = tc_load_acquire(&slab->member.heap);
    if (tc_unlikely(!heap))
        return false;
    tc_user_lock(heap);
    struct tc_user_shard *shard = heap->shard;
    struct tc_run run = block_at(heap, slab, p);
    if (tc_likely(run.stop)) {
        if (tc_unlikely(!shard->parked))
            shard->parked = tc_metadata_alloc(TC_CLASSES * TC_MOST_PARKED * sizeof *shard->parked);
        take_back(shard, heap, slab, run);
        *spent = slab->used ? (struct tc_spent_slab){NULL, 0} : keep_or_drop(heap, slab);
    }
    tc_user_unlock(heap);
    return run.stop;
}
