/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What surrounds a debug block, and what fills it.
 *
 *   start            user          user + size           start + usable
 *     | ... front zone | the program's | tail zone ... |
 *
 * To the heap, a debug block looks freed: a small one keeps its mark, and a medium
 * one is CACHED. So no fast path takes `start` for a block. Where the front is
 * only 16 bytes, the mark is the second half of the front zone.
 */
#ifndef TC_DEBUG_ZONES_H
#define TC_DEBUG_ZONES_H

#include "arena/arena.h"
#include "debug/ledger.h"
#include "debug/pattern.h"

#define TC_ZONE_BYTE 0xfd
/* The tail zone is at least a word, so that an array's next element falls inside it. */
#define TC_ZONE_LEAST ((size_t)8)
/* Slack beyond this is left untouched: it may be pages that need never be resident. */
#define TC_ZONE_MOST ((size_t)256)

_Static_assert(TC_MARK_TOP >> 56 == TC_ZONE_BYTE, "the byte before a block is always the same");

/* Who freed a block, and what was written over it. */
union tc_farewell {
    uint64_t word;
    struct {
        uint64_t byte : 8;
        uint64_t filled : 1;
        uint64_t call : 4;
        uint64_t thread : TC_THREAD_BITS;
        uint64_t stack : TC_STACK_BITS;
        uint64_t spare : 64 - 13 - TC_THREAD_BITS - TC_STACK_BITS; /* named, so that it is zeroed */
    };
};

TC_INLINE size_t tc_front_size(const struct tc_debug_block *block)
{
    size_t front = (size_t)(block->user - block->start);
    return front == TC_ALIGNMENT ? front : tc_min(front - TC_ALIGNMENT, TC_ZONE_MOST);
}

TC_INLINE size_t tc_tail_size(const struct tc_debug_block *block)
{
    return tc_min(block->usable - (size_t)(block->user - block->start) - block->size, TC_ZONE_MOST);
}

/* What the heap block's second word holds. */
TC_INLINE uint64_t tc_zone_mark(const struct tc_debug_block *block)
{
    if (tc_unlikely(block->kind == TC_SPANS))
        return tc_pattern_word(TC_ZONE_BYTE);
    const struct tc_slab_entry *entry = tc_slab_map_entry(block->start);
    bool mapped = (uintptr_t)block->start - tc_load(&entry->start) < TC_SLAB_MAX;
    return tc_mark_for(block->start,
                       tc_likely(mapped) ? entry->key : tc_slab_of(block->start)->key);
}

TC_INLINE void tc_zones_write(const struct tc_debug_block *block)
{
    if (tc_likely(block->user == block->start + TC_ALIGNMENT))
        *(tc_any_word *)block->start = tc_pattern_word(TC_ZONE_BYTE);
    else
        tc_pattern.fill(block->user - tc_front_size(block), tc_front_size(block), TC_ZONE_BYTE);
    *tc_mark_word(block->start) = tc_zone_mark(block);
    tc_pattern_fill(block->user + block->size, tc_tail_size(block), TC_ZONE_BYTE);
}

TC_INLINE bool tc_zones_hold(const struct tc_debug_block *block)
{
    bool front = tc_likely(block->user == block->start + TC_ALIGNMENT)
                     ? !((*(const tc_any_word *)block->start ^ tc_pattern_word(TC_ZONE_BYTE)) |
                         (*tc_mark_word(block->start) ^ tc_zone_mark(block)))
                     : tc_pattern.holds(block->user - tc_front_size(block), tc_front_size(block),
                                        TC_ZONE_BYTE);
    return front && tc_pattern_holds(block->user + block->size, tc_tail_size(block), TC_ZONE_BYTE);
}

TC_INLINE bool tc_freed_block_holds(const struct tc_debug_block *block, union tc_farewell farewell)
{
    return (!farewell.filled || tc_pattern_holds(block->user, block->size, farewell.byte)) &&
           tc_zones_hold(block);
}

#endif
