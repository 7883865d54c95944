/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which heap a block is in, and freeing all the blocks of one. */
#include "block/heaps.h"

#include "block/calls.h"
#include "debug/debug.h"
#include "debug/ledger.h"
#include "sample/pool.h"
#include "user/whole.h"

bool tc_heaps_has(const tcalloc_heap *handle)
{
    struct tc_user_heap *heap = tc_user_open(handle);
    if (heap)
        tc_user_unlock(heap);
    return heap;
}

bool tc_heaps_expect(const char *call, const tcalloc_heap *handle)
{
    if (tc_heaps_has(handle))
        return true;
    tc_fault_heap(call, handle, tc_debug_is_on());
    return false;
}

/* The word that points to a live block's member; NULL if it has none and `make` is false. */
static struct tc_member **slot_of(const struct tc_block *block, bool make)
{
    if (block->kind == TC_DEBUG)
        return tc_ledger_member_slot(block, make);
    if (block->kind == TC_GUARDED)
        return &block->slot->member;
    return block->span ? &block->span->member : NULL;
}

static struct tc_member *member_of(const struct tc_block *block)
{
    if (block->kind != TC_DEBUG && block->kind != TC_GUARDED)
        return block->span ? tc_span_member(block->span) : NULL;
    struct tc_member **slot = slot_of(block, false);
    return slot ? tc_load_acquire(slot) : NULL;
}

tcalloc_heap *tc_heaps_owner(const struct tc_block *block)
{
    if (!tc_user_heaps_exist())
        return NULL;
    const struct tc_member *member =
        block->kind == TC_IN_HEAP ? &block->slab->member : member_of(block);
    const struct tc_user_heap *heap = member ? tc_load_acquire(&member->heap) : NULL;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return heap ? (tcalloc_heap *)tc_load(&heap->handle) : NULL;
}

/* The count rises first and falls last, so that a forked child never finds it too low. */
static void join(struct tc_user_heap *heap, struct tc_member *member, const struct tc_block *block,
                 struct tc_member **slot)
{
    heap->other_live += block->size;
    tc_compiler_barrier();
    tc_store(&member->record_kind, TC_MEMBER_RECORD);
    tc_member_join(heap, member, block->start, block->kind, slot);
}

static void leave(struct tc_user_heap *heap, struct tc_member *member, const struct tc_block *block)
{
    tc_member_leave(member);
    heap->other_live -= block->size;
}

bool tc_heaps_admit(tcalloc_heap *handle, void *p)
{
    struct tc_block block;
    tc_block_locate(p, &block);
    if (block.kind == TC_IN_HEAP)
        return true;
    struct tc_member **slot = slot_of(&block, true);
    struct tc_user_heap *heap = slot ? tc_user_open(handle) : NULL;
    if (!heap)
        return false;
    struct tc_member *member = tc_user_take_record(heap, TC_MEMBER_RECORD);
    if (member)
        join(heap, member, &block, slot);
    tc_user_unlock(heap);
    return member;
}

struct tc_absence tc_heaps_take_out(const struct tc_block *block)
{
    struct tc_member *member = tc_user_heaps_exist() ? member_of(block) : NULL;
    struct tc_user_heap *heap = member ? tc_load_acquire(&member->heap) : NULL;
    if (!heap)
        return (struct tc_absence){NULL, NULL};
    tc_user_lock(heap);
    /* Of two frees at the same instant, one gets the member. The block's kind tells the other. */
    if (tc_load(&member->heap) == heap && member->start == block->start &&
        !tc_member_is_slab(member))
        leave(heap, member, block);
    else
        member = NULL;
    tc_user_unlock(heap);
    return (struct tc_absence){heap, member};
}

void tc_heaps_put_back(struct tc_absence absence, void *p)
{
    struct tc_block block;
    if (!absence.member)
        return;
    if (p)
        tc_block_locate(p, &block);
    tc_user_lock(absence.heap);
    if (p)
        join(absence.heap, absence.member, &block, slot_of(&block, false));
    else
        tc_user_put_record(absence.heap, TC_MEMBER_RECORD, absence.member);
    tc_user_unlock(absence.heap);
}

void *tc_heaps_try_alloc(const tcalloc_heap *handle, size_t size)
{
    struct tc_bins *bins = tc_thread_bins;
    void *block = tc_heaps_alloc_as_owner(handle, size);
    if (!block && tc_heaps_may_be_quick(bins, size) &&
        (block = tc_lanes_take(handle, tc_class_of(size))))
        bins->countdown--;
    return block;
}

bool tc_heaps_try_free(const void *p)
{
    const struct tc_span *span = tc_span_containing(p);
    struct tc_user_slab *slab = span ? tc_member_slab(tc_span_member(span)) : NULL;
    struct tc_spent_slab spent;
    if (!slab || !tc_lanes_free(slab, p, &spent))
        return false;
    if (tc_unlikely(spent.span))
        tc_block_free_slab(spent);
    return true;
}

/* Frees the newest member of a locked heap, and unlocks that. */
static void free_first(struct tc_user_heap *heap, enum tc_call call)
{
    struct tc_member *member = heap->members;
    struct tc_user_slab *slab = tc_member_slab(member);
    if (slab) {
        struct tc_spent_slab spent = tc_lane_drop(heap, slab);
        tc_user_unlock(heap);
        tc_block_free_slab(spent);
        return;
    }
    struct tc_block block;
    tc_block_locate(member->start, &block);
    leave(heap, member, &block);
    tc_user_put_record(heap, TC_MEMBER_RECORD, member);
    tc_user_unlock(heap);
    tc_block_free(&block, tc_kinds[block.kind].check(&block, call));
}

void tc_heaps_empty(tcalloc_heap *handle, enum tc_call call)
{
    struct tc_user_heap *heap;
    while ((heap = tc_user_open(handle)) && heap->members)
        free_first(heap, call);
    if (!heap) {
        tc_fault_heap(tc_call_name(call), handle, tc_debug_is_on());
        return;
    }
    heap->other_live = 0; /* a fork may have left it one block too high */
    if (call == TC_CALL_HEAP_DESTROY)
        tc_user_retire(heap);
    tc_user_unlock(heap);
}

bool tc_heaps_count(const tcalloc_heap *handle, struct tc_heap_figures *figures)
{
    struct tc_user_heap *heap = tc_user_open(handle);
    if (!heap)
        return false;
    *figures = (struct tc_heap_figures){.live = heap->slab_live + heap->other_live,
                                        .slab_bytes = heap->slab_bytes,
                                        .other_bytes = heap->other_live};
    for (const struct tc_member *member = heap->members; member; member = member->next) {
        const struct tc_user_slab *slab = tc_member_slab(member);
        if (slab)
            tc_user_slab_count(slab, figures->blocks);
        if (slab && slab->lane < TC_CLASSES)
            figures->slabs[slab->lane]++;
    }
    tc_user_unlock(heap);
    return true;
}
