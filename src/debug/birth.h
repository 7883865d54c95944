/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps that a new debug block shares with one that realloc has resized in place. */
#ifndef TC_DEBUG_BIRTH_H
#define TC_DEBUG_BIRTH_H

#include "debug/debug.h"
#include "debug/zones.h"
#include "heap/misuse.h"

_Static_assert(TC_CALL_REALLOC < 4, "tc_origin has two bits for the calls that allocate");

void tc_debug_count_call(enum tc_call call);
void tc_debug_break(const void *user, size_t size);

/* For realloc, which has its stack already. */
void *tc_debug_alloc_at(size_t size, size_t spare, tc_stack stack);

/* Counts a call towards check_every, and gives its stack. */
TC_INLINE tc_stack tc_debug_enter(enum tc_call call, const struct tc_frame *frame)
{
    if (tc_unlikely(tc_options.check_every))
        tc_debug_count_call(call);
    return tc_options.stack_depth && tc_debug_is_on() ? tc_stack_capture(frame) : 0;
}

TC_INLINE void tc_birth_fill(char *start, size_t size)
{
    size_t perturb = tc_load(&tc_options.perturb);
    if (tc_likely(tc_options.fill || perturb))
        tc_pattern_fill(start, size, (uint8_t)(perturb ? ~perturb : tc_options.fill_new));
}

/* Makes the block live, once its zones are written. Returns its serial number. */
TC_INLINE uint64_t tc_birth_record(const struct tc_debug_block *block, tc_stack stack,
                                   enum tc_call call)
{
    uint64_t serial = tc_serial_next();
    uint64_t origin = TC_FIELD(tc_origin, serial, serial % ((uint64_t)1 << TC_SERIAL_BITS)) |
                      TC_FIELD(tc_origin, thread, tc_self_thread()) |
                      TC_FIELD(tc_origin, call, call);
    uint64_t status =
        TC_FIELD(tc_status, size, block->kind == TC_SPANS ? 0 : block->size) |
        TC_FIELD(tc_status, state, TC_LIVE) | TC_FIELD(tc_status, checked, tc_debug_is_on()) |
        TC_FIELD(tc_status, front_log, tc_lowest_bit((size_t)(block->user - block->start))) |
        TC_FIELD(tc_status, place, tc_ledger_place(block->start)) |
        TC_FIELD(tc_status, stack, stack);
    if (tc_unlikely(block->kind == TC_SPANS)) {
        tc_store(&tc_ledger_extent(block)->size, block->size);
        tc_store(&tc_ledger_extent(block)->usable, block->usable);
    }
    tc_store(&block->record->origin.word, origin);
    tc_store_release(&block->record->status.word, status);
    return serial;
}

/* The caller holds no lock. */
TC_INLINE void tc_birth_announce(const struct tc_debug_block *block, uint64_t serial)
{
    if (tc_unlikely(serial == tc_options.break_at))
        tc_debug_break(block->user, block->size);
}

#endif
