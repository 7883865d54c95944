/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user heaps' invariants. */
#include "user/parked.h"
#include "user/whole.h"

/* Returns how many stops have no start. */
static size_t audit_slab(struct tc_damage *damage, const struct tc_user_slab *slab)
{
    size_t used = 0, blocks = 0, edges = 0;
    tc_for_each_user_block (run, slab) {
        size_t size = tc_run_bytes(run);
        tc_audit(damage,
                 size <= TC_SMALL_MAX && size == tc_classes[tc_class_of(size)].size &&
                     (slab->lane >= TC_SHARED_LANE || slab->lane == tc_class_of(size)) &&
                     (run.stop <= slab->next || run.start >= slab->limit),
                 "a user heap's block is out of place",
                 slab->member.start + run.start * TC_ALIGNMENT);
        used += run.stop - run.start;
        blocks++;
    }
    for (size_t word = 0; word <= slab->units / 64U; word++)
        edges += (size_t)(__builtin_popcountll(slab->edges[word][TC_START]) +
                          __builtin_popcountll(slab->edges[word][TC_STOP]));
    tc_audit(damage, used == slab->used && edges >= 2 * blocks,
             "a user heap's slab and its bitmaps disagree", slab->member.start);
    return edges - 2 * blocks;
}

/* Returns how many places the heap has parked. */
static size_t audit_parked(struct tc_damage *damage, const struct tc_user_heap *heap)
{
    const struct tc_user_shard *shard = heap->shard;
    size_t places = 0;
    for (size_t cls = 0; heap == shard->changing_heap && cls < TC_CLASSES; cls++) {
        for (size_t i = 0; i < shard->parked_count[cls]; i++, places++) {
            struct tc_parked_place place = shard->parked[cls * TC_MOST_PARKED + i];
            const struct tc_user_slab *slab = tc_parked_slab(place);
            size_t stop = place.start + tc_classes[cls].size / TC_ALIGNMENT;
            tc_audit(
                damage,
                slab->member.heap == heap && shard->parked_classes >> cls & 1 &&
                    tc_edge_next(slab, TC_START, place.start) >= stop &&
                    tc_edge_next(slab, TC_STOP, place.start + 1U) == stop &&
                    (slab->next == slab->limit || stop <= slab->next || place.start >= slab->limit),
                "a user heap's parked place is not free", heap);
        }
    }
    return places;
}

static void audit_heap(struct tc_damage *damage, const struct tc_user_heap *heap)
{
    size_t bytes = 0, live = 0, kept = 0, filed = 0, parked = 0;
    struct tc_member *const *back = &heap->members;
    for (const struct tc_member *member; (member = *back); back = &member->next) {
        if (!tc_audit(damage,
                      member->back == back && member->heap == heap && tc_member_is_tied(member),
                      "a block has lost its user heap", member->start))
            return;
        const struct tc_user_slab *slab = tc_member_slab(member);
        if (!slab)
            continue;
        parked += audit_slab(damage, slab);
        bytes += tc_user_slab_span(slab)->size;
        live += slab->used * TC_ALIGNMENT;
        kept += slab->kept ? slab->units * TC_ALIGNMENT : 0;
        filed += slab->after != NULL;
    }
    for (size_t lane = 0; lane < TC_LANES; lane++) {
        for (const struct tc_user_slab *slab = heap->lanes[lane]; slab;) {
            if (!tc_audit(damage, filed-- && slab->lane == lane && slab->after->before == slab,
                          "a user heap's slab is in the wrong lane", slab->member.start))
                return;
            slab = slab->after == heap->lanes[lane] ? NULL : slab->after;
        }
    }
    tc_audit(damage,
             bytes == heap->slab_bytes && live == heap->slab_live && kept == heap->kept_bytes &&
                 !filed && parked == audit_parked(damage, heap),
             "a user heap and its slabs disagree", heap);
}

void tc_user_audit(struct tc_damage *damage)
{
    if (!tc_user_heaps_exist())
        return;
    tc_for_each_user_shard (shard) {
        size_t idle = 0;
        for (size_t place = 0; place < shard->count; place++) {
            audit_heap(damage, shard->heaps[place]);
            idle += tc_user_heap_idle(shard->heaps[place]);
        }
        tc_audit(damage, idle == shard->idle + tc_user_heap_idle(shard->changing_heap),
                 "user heaps and their count disagree", shard);
    }
}
