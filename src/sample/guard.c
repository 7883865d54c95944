/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making, checking and freeing guarded blocks. */
#include "sample/guard.h"

#include "sample/chain.h"
#include "sample/coverage.h"
#include "sample/pages.h"
#include "sys/memory.h"
#include "sys/options.h"
#include "sys/self.h"
#include "trace/unwind.h"

#include <string.h>

/* What fills the bytes beside a block that no page can guard. */
#define ZONE_BYTE 0xfd
#define FRONT_ZONE 64

/* Set once a program carries on after a fault. A slot's pages may then not be all zeroes. */
static bool pages_were_opened;

TC_INLINE struct tc_event event_now(enum tc_call call)
{
    return (struct tc_event){call, tc_self_thread(),
                             tc_stack_sample(TC_THIS_FRAME, tc_load(&tc_options.stack_depth))};
}

static char *front_zone(const struct tc_block *block)
{
    return block->start - tc_min((size_t)(block->start - block->base), FRONT_ZONE);
}

/* A request that the heap refuses too is no unguarded block. */
static TC_COLD void *alloc_unguarded(const struct tc_request *request)
{
    void *block = tc_heap_alloc(tc_thread_cache(), request);
    if (block)
        tc_coverage_miss(request->size, request->alignment, TC_MISS_NO_SLOT);
    return block;
}

void *tc_guard_alloc(const struct tc_request *request, enum tc_call call)
{
    struct tc_block block;
    if (!tc_guard_pool_take(request->size, request->alignment, &block))
        return alloc_unguarded(request);
    char *tail = block.start + block.size;
    tc_chain_install();
    memset(front_zone(&block), ZONE_BYTE, (size_t)(block.start - front_zone(&block)));
    memset(tail, ZONE_BYTE, (size_t)(block.base + block.room - tail));
    if (request->zeroed && tc_load(&pages_were_opened))
        memset(block.start, 0, block.size);
    block.slot->allocated = event_now(call);
    tc_coverage_add(&block);
    tc_store_release(&block.slot->state, TC_SLOT_LIVE);
    return block.start;
}

struct tc_history tc_guard_history(const struct tc_block *block)
{
    struct tc_history history = {block->start, block->size, block->state, TC_GUARDED,
                                 .detailed = true};
    if (tc_block_exists(block))
        history.allocated = block->slot->allocated;
    if (block->state == TC_BLOCK_FREED)
        history.freed = block->slot->freed;
    return history;
}

static const char *first_changed(const char *from, const char *to)
{
    /* A zone can be most of a page, so memcmp comes first: it tells if all bytes are equal. */
    if (from < to && memcmp(from, from + 1, (size_t)(to - from) - 1) == 0)
        return (uint8_t)*from == ZONE_BYTE ? NULL : from;
    while (from < to && (uint8_t)*from == ZONE_BYTE)
        from++;
    return from < to ? from : NULL;
}

struct tc_event tc_guard_check(const struct tc_block *block, enum tc_call call)
{
    const char *changed = first_changed(block->start + block->size, block->base + block->room);
    if (!changed)
        changed = first_changed(front_zone(block), block->start);
    if (changed) {
        struct tc_history history = tc_guard_history(block);
        tc_fault_damage(tc_call_name(call), &history, changed - block->start, NULL);
    }
    return event_now(call);
}

/* As in the heap, C++ may pass too small a size: guards must not stop a program that works. */
bool tc_guard_has_size(const struct tc_block *block, size_t size, size_t alignment,
                       enum tc_call call)
{
    if (tc_call_is_delete(call))
        return size <= tc_round_up(block->size, TC_ALIGNMENT);
    return size == block->size && tc_is_power_of_two(alignment) &&
           tc_is_aligned(block->start, alignment);
}

bool tc_guard_free(const struct tc_block *block, struct tc_event event)
{
    if (tc_exchange(&block->slot->state, TC_SLOT_FREED) != TC_SLOT_LIVE)
        return false;
    block->slot->freed = event;
    tc_coverage_remove(block);
    tc_chain_install();
    tc_guard_pool_give(block);
    return true;
}

bool tc_guard_culprit(const char *address, struct tc_history *culprit)
{
    struct tc_block block;
    if (!tc_guard_pool_holds(address))
        return false;
    tc_guard_pool_locate(address, &block);
    *culprit = tc_guard_history(&block);
    /* A fault in a live block's own pages is not ours: the program protected or executed them. */
    return block.state == TC_BLOCK_FREED ||
           (block.state == TC_BLOCK_LIVE && (size_t)(address - block.base) >= block.room);
}

bool tc_guard_open_page(char *address)
{
    tc_store(&pages_were_opened, true);
    return tc_pages_open(tc_align_down(address, tc_page_size), tc_page_size);
}
