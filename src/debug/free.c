/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checking and freeing debug blocks. */
#include "debug/blocks.h"
#include "debug/quarantine.h"

struct tc_history tc_debug_history(const struct tc_block *block)
{
    return tc_history_from_ledger(block, tc_quarantine_find(block->base));
}

TC_INLINE bool pairs_with(enum tc_call allocation, enum tc_call call)
{
    /* C++ has no other way to make an object in a user heap. */
    if (allocation >= TC_CALL_HEAP_MALLOC && allocation <= TC_CALL_HEAP_ALIGNED_ALLOC)
        return true;
    if (tc_call_is_delete(call))
        return allocation == (call == TC_CALL_DELETE ? TC_CALL_NEW : TC_CALL_NEW_ARRAY);
    return allocation != TC_CALL_NEW && allocation != TC_CALL_NEW_ARRAY;
}

static TC_COLD void report_mismatch(const struct tc_block *block, enum tc_call call)
{
    struct tc_history history = tc_debug_history(block);
    tc_fault_mismatch(call, &history);
}

struct tc_event tc_debug_check(const struct tc_block *block, enum tc_call call)
{
    if (tc_likely(tc_origin_of(block).checked)) {
        if (tc_unlikely(!pairs_with(tc_status_of(block).call, call)) &&
            tc_load(&tc_options.mismatch))
            report_mismatch(block, call);
        if (tc_load(&tc_options.validate) && tc_unlikely(!tc_zones_hold(block)))
            tc_report_damage(*block, (union tc_free_record){0}, tc_call_name(call));
    }
    return tc_debug_event(call);
}

bool tc_debug_has_size(const struct tc_block *block, size_t size, size_t alignment,
                       enum tc_call call)
{
    if (tc_unlikely(!tc_origin_of(block).checked || !tc_load(&tc_options.mismatch)))
        return size <= block->size;
    /* Deleting an array as an object gives a wrong size too, but that is not the cause. */
    if (size < block->size && call == TC_CALL_DELETE &&
        (enum tc_call)tc_status_of(block).call == TC_CALL_NEW_ARRAY)
        return true;
    return size == block->size && tc_is_power_of_two(alignment) &&
           (alignment == 1 || block->base + tc_max(alignment, TC_ALIGNMENT) == block->start);
}

/* Of two frees at the same instant, one loses. */
TC_INLINE bool claim(const struct tc_block *block)
{
    uint64_t live = block->status;
    uint64_t freed = tc_status_in(tc_status_of(block), TC_FREED);
    if (!tc_single_threaded())
        return tc_compare_swap(&block->record->status.word, &live, freed);
    tc_store(&block->record->status.word, freed);
    return true;
}

bool tc_debug_free(const struct tc_block *block, struct tc_event event)
{
    if (tc_unlikely(!claim(block)))
        return false;
    size_t perturb = tc_load(&tc_options.perturb);
    uint8_t byte = (uint8_t)(perturb ? perturb : tc_load(&tc_options.fill_free));
    bool filled = perturb || tc_load(&tc_options.fill);
    union tc_free_record freed = {TC_FIELD(tc_free_record, byte, byte) |
                                  TC_FIELD(tc_free_record, filled, filled) |
                                  TC_FIELD(tc_free_record, call, event.call) |
                                  TC_FIELD(tc_free_record, thread, event.thread) |
                                  TC_FIELD(tc_free_record, stack, event.stack)};
    if (tc_likely(filled))
        tc_pattern_fill(block->start, block->size, byte);
    tc_quarantine_add(block->base, block->room, block->record, freed, tc_origin_of(block).checked);
    return true;
}

bool tc_debug_expect_leak(const struct tc_block *block)
{
    uint64_t live = block->status;
    return tc_compare_swap(&block->record->status.word, &live,
                           live | TC_FIELD(tc_status, expected, 1));
}
