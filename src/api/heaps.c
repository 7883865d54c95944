/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user heaps' functions in <tcalloc.h>. */
#include "block/heaps.h"

#include "api/names.h"
#include "api/slow.h"
#include "api/startup.h"
#include "block/calls.h"

#include <errno.h>
#include <string.h>

static TC_COLD void *fail(int error)
{
    errno = error;
    return NULL;
}

TC_EXPORT tcalloc_heap *tcalloc_heap_create(void)
{
    tc_started_cache();
    tcalloc_heap *heap = tc_user_create();
    return heap ? heap : fail(ENOMEM);
}

TC_EXPORT void tcalloc_heap_destroy(tcalloc_heap *heap)
{
    tc_slow_begin(TC_CALL_HEAP_DESTROY);
    if (heap)
        tc_heaps_empty(heap, TC_CALL_HEAP_DESTROY);
}

TC_EXPORT void tcalloc_heap_reset(tcalloc_heap *heap)
{
    tc_slow_begin(TC_CALL_HEAP_RESET);
    tc_heaps_empty(heap, TC_CALL_HEAP_RESET);
}

static TC_SLOW void *allocate(tcalloc_heap *heap, size_t size, size_t alignment, enum tc_call call)
{
    struct tc_request request = {
        .size = size, .alignment = alignment, .zeroed = call == TC_CALL_HEAP_CALLOC, .heap = heap};
    tc_slow_begin(call);
    void *block = heap ? tc_block_alloc(&request, (struct tc_event){.call = call}) : NULL;
    if (tc_likely(block))
        return block;
    return fail(tc_heaps_expect(tc_call_name(call), heap) ? ENOMEM : EINVAL);
}

static TC_SLOW void *allocate_plain(tcalloc_heap *heap, size_t size)
{
    void *block = tc_heaps_try_alloc(heap, size);
    return tc_likely(block) ? block : allocate(heap, size, TC_ALIGNMENT, TC_CALL_HEAP_MALLOC);
}

TC_ENTRY void *tcalloc_heap_malloc(tcalloc_heap *heap, size_t size)
{
    void *block = tc_heaps_alloc_as_owner(heap, size);
    return tc_likely(block) ? block : allocate_plain(heap, size);
}

TC_ENTRY void *tcalloc_heap_calloc(tcalloc_heap *heap, size_t count, size_t size)
{
    size_t total;
    if (tc_unlikely(__builtin_mul_overflow(count, size, &total)))
        total = SIZE_MAX;
    void *block = tc_heaps_try_alloc(heap, total);
    return tc_likely(block) ? memset(block, 0, total)
                            : allocate(heap, total, TC_ALIGNMENT, TC_CALL_HEAP_CALLOC);
}

TC_EXPORT void *tcalloc_heap_aligned_alloc(tcalloc_heap *heap, size_t alignment, size_t size)
{
    if (!tc_is_power_of_two(alignment))
        return fail(EINVAL);
    void *block = alignment <= TC_ALIGNMENT ? tc_heaps_try_alloc(heap, size) : NULL;
    return block ? block : allocate(heap, size, alignment, TC_CALL_HEAP_ALIGNED_ALLOC);
}

TC_EXPORT void *tcalloc_heap_realloc(tcalloc_heap *heap, void *p, size_t size)
{
    struct tc_block block;
    tc_started_cache();
    if (!tc_heaps_expect("tcalloc_heap_realloc", heap))
        return fail(EINVAL);
    if (!p)
        return tcalloc_heap_malloc(heap, size);
    if (!size || !tc_block_find_live(p, &block) || tc_heaps_owner(&block) == heap)
        return tc_slow_realloc(p, size);
    struct tc_request request = {.size = size, .alignment = TC_ALIGNMENT, .heap = heap};
    void *moved =
        tc_block_move(&block, &request, tc_kinds[block.kind].check(&block, TC_CALL_REALLOC));
    return moved ? moved : fail(ENOMEM);
}

TC_EXPORT size_t tcalloc_heap_live_bytes(const tcalloc_heap *heap)
{
    struct tc_user_heap *record = tc_user_open(heap);
    if (!record) {
        tc_started_cache();
        tc_heaps_expect("tcalloc_heap_live_bytes", heap);
        return 0;
    }
    size_t live = record->slab_live + record->other_live;
    tc_user_unlock(record);
    return live;
}
