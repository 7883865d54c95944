/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checking, freeing and resizing debug blocks. */
#include "debug/birth.h"
#include "debug/blocks.h"
#include "debug/quarantine.h"

#include <errno.h>
#include <string.h>

/*
 * Up to here a change of size always moves a block, which exposes stale pointers. Above, it
 * stays if it can, or a buffer that grows by small steps would take quadratic time.
 */
#define ALWAYS_MOVED (4 * TC_KIB)

static TC_SLOW char *start_of_aligned(char *p)
{
    struct tc_block around;
    return tc_block_find(p, &around) == TC_BLOCK_INTERIOR ? around.start : NULL;
}

TC_INLINE bool is_live_at(char *start, const char *p, struct tc_debug_block *block)
{
    return tc_ledger_find(start, block) && block->status.state == TC_LIVE && block->user == p;
}

TC_INLINE bool find_live(char *p, struct tc_debug_block *block)
{
    __builtin_prefetch(p - TC_ALIGNMENT, 1); /* while the record comes; it cannot fault */
    __builtin_prefetch(p + 3 * TC_ALIGNMENT, 1);
    return tc_likely(is_live_at(p - TC_ALIGNMENT, p, block)) ||
           is_live_at(start_of_aligned(p), p, block);
}

/* A debug block's own start is not the program's to free, though a huge one looks live. */
static bool find_ordinary(void *p, struct tc_block *block)
{
    struct tc_debug_block debug;
    return tc_block_find(p, block) == TC_BLOCK_LIVE &&
           (!tc_ledger_find(p, &debug) || debug.status.state == TC_GONE);
}

bool tc_debug_is_ordinary(void *p)
{
    struct tc_debug_block debug;
    struct tc_block block;
    return !is_live_at((char *)p - TC_ALIGNMENT, p, &debug) && find_ordinary(p, &block);
}

TC_INLINE bool pairs_with(enum tc_call allocation, enum tc_call call)
{
    if (call == TC_CALL_DELETE || call == TC_CALL_DELETE_ARRAY)
        return allocation == (call == TC_CALL_DELETE ? TC_CALL_NEW : TC_CALL_NEW_ARRAY);
    return allocation == TC_CALL_MALLOC || allocation == TC_CALL_REALLOC;
}

TC_INLINE void check(const struct tc_debug_block *block, enum tc_call call)
{
    if (tc_unlikely(!block->status.checked))
        return;
    if (tc_unlikely(!pairs_with(block->record->origin.call, call)) && tc_options.mismatch)
        tc_fault_mismatch(call, block->start);
    if (tc_options.validate && tc_unlikely(!tc_zones_hold(block)))
        tc_fault_in_block(block->start, (union tc_farewell){0}, tc_call_name(call));
}

/* Of two frees at the same instant, one loses. */
TC_INLINE bool claim(const struct tc_debug_block *block)
{
    uint64_t live = block->status.word;
    uint64_t freed = tc_status_in(block->status, TC_FREED);
    if (!tc_single_threaded())
        return tc_compare_swap(&block->record->status.word, &live, freed);
    tc_store(&block->record->status.word, freed);
    return true;
}

TC_INLINE void retire(const struct tc_debug_block *block, enum tc_call call, tc_stack stack)
{
    if (tc_unlikely(!claim(block))) {
        tc_fault_pointer(call, block->user);
        return;
    }
    size_t perturb = tc_load(&tc_options.perturb);
    uint8_t byte = (uint8_t)(perturb ? perturb : tc_options.fill_free);
    bool filled = perturb || tc_options.fill;
    union tc_farewell farewell = {
        TC_FIELD(tc_farewell, byte, byte) | TC_FIELD(tc_farewell, filled, filled) |
        TC_FIELD(tc_farewell, call, call) | TC_FIELD(tc_farewell, thread, tc_self_thread()) |
        TC_FIELD(tc_farewell, stack, stack)};
    if (tc_likely(filled))
        tc_pattern_fill(block->user, block->size, byte);
    tc_quarantine_add(block->start, block->usable, block->record, farewell, block->status.checked);
}

static TC_SLOW void free_other(void *p, enum tc_call call)
{
    struct tc_block block;
    if (find_ordinary(p, &block))
        tc_heap_free(tc_thread_cache(), &block, call);
    else
        tc_fault_pointer(call, p);
}

void tc_debug_free(void *p, enum tc_call call)
{
    struct tc_debug_block block;
    if (tc_unlikely(!find_live(p, &block))) {
        free_other(p, call);
        return;
    }
    tc_stack stack = tc_debug_enter(call, TC_THIS_FRAME);
    check(&block, call);
    retire(&block, call, stack);
}

TC_INLINE bool has_size(const struct tc_debug_block *block, size_t size, size_t alignment,
                        enum tc_call call)
{
    if (tc_unlikely(!block->status.checked || !tc_options.mismatch))
        return size <= block->size;
    /* Deleting an array as an object gives a wrong size too, but that is not the cause. */
    if (size < block->size && call == TC_CALL_DELETE &&
        block->record->origin.call == TC_CALL_NEW_ARRAY)
        return true;
    return size == block->size && tc_is_power_of_two(alignment) &&
           (alignment == 1 || block->start + tc_max(alignment, TC_ALIGNMENT) == block->user);
}

void tc_debug_free_sized(void *p, size_t size, size_t alignment, enum tc_call call)
{
    struct tc_debug_block block;
    if (tc_unlikely(!find_live(p, &block))) {
        tc_fault_pointer(call, p);
        return;
    }
    tc_stack stack = tc_debug_enter(call, TC_THIS_FRAME);
    if (tc_unlikely(!has_size(&block, size, alignment, call)))
        tc_fault_size(call, block.start, size, alignment);
    check(&block, call);
    retire(&block, call, stack);
}

static void resize_in_place(struct tc_debug_block *block, size_t size, tc_stack stack)
{
    size_t old_size = block->size;
    block->size = size;
    struct tc_lock *lock = tc_quarantine_lock_own();
    tc_zones_write(block);
    uint64_t serial = tc_birth_record(block, stack, TC_CALL_REALLOC);
    tc_lock_release(lock, TC_RANK_SHARD);
    tc_birth_fill(block->user + old_size, tc_excess(size, old_size));
    tc_birth_announce(block, serial);
}

void *tc_debug_realloc(void *p, size_t size)
{
    struct tc_debug_block block;
    if (tc_unlikely(!find_live(p, &block))) {
        tc_fault_pointer(TC_CALL_REALLOC, p);
        errno = EINVAL;
        return NULL;
    }
    tc_stack stack = tc_debug_enter(TC_CALL_REALLOC, TC_THIS_FRAME);
    check(&block, TC_CALL_REALLOC);
    size_t room = block.usable - (size_t)(block.user - block.start) - TC_ZONE_LEAST;
    bool may_stay = size > ALWAYS_MOVED || size == block.size || !block.status.checked;
    if (may_stay && size <= room && (size >= room / 2 || size >= block.size)) {
        resize_in_place(&block, size, stack);
        return p;
    }
    size_t spare = may_stay ? tc_heap_spare_for(room, size) : 0;
    void *moved = tc_debug_alloc_at(size, spare, stack);
    if (!moved)
        return NULL;
    memcpy(moved, p, tc_min(size, block.size));
    retire(&block, TC_CALL_REALLOC, stack);
    return moved;
}

size_t tc_debug_usable_size(void *p)
{
    struct tc_debug_block debug;
    struct tc_block block;
    if (find_live(p, &debug))
        return debug.size;
    if (find_ordinary(p, &block))
        return block.usable;
    tc_fault_pointer(TC_CALL_USABLE_SIZE, p);
    return 0;
}

bool tc_debug_expect_leak(void *p)
{
    struct tc_debug_block block;
    if (!tc_ledger_find(start_of_aligned(p), &block) || block.status.state != TC_LIVE)
        return false;
    union tc_status expected = block.status;
    expected.expected = true;
    return tc_compare_swap(&block.record->status.word, &block.status.word, expected.word);
}
