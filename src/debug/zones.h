/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What surrounds a debug block, and what fills it.
 *
 *   base             start           start + size         base + room
 *     | ... front zone | the program's | tail zone ... |
 *
 * The fast path of free must not accept `base` as a block. So a small block's front zone holds
 * the mark of a free block, which that path refuses. Only the ledger says whether it is live.
 */
#ifndef TC_DEBUG_ZONES_H
#define TC_DEBUG_ZONES_H

#include "arena/arena.h"
#include "debug/ledger.h"
#include "debug/pattern.h"
#include "sys/options.h"
#include "trace/event.h"

#define TC_ZONE_BYTE 0xfd
/* The tail zone is at least a word, so that an array's next element falls inside it. */
#define TC_ZONE_LEAST ((size_t)8)
/* Slack beyond this is left untouched: it may be pages that need never be resident. */
#define TC_ZONE_MOST ((size_t)256)

_Static_assert(TC_MARK_TOP >> 56 == TC_ZONE_BYTE, "the byte before a block is always the same");

/* Who freed a block, and what was written over it. Zero if that is not known. */
union tc_free_record {
    uint64_t word;
    struct {
        uint64_t byte : 8;
        uint64_t filled : 1;
        uint64_t call : TC_CALL_BITS;
        uint64_t thread : TC_THREAD_BITS;
        uint64_t stack : TC_STACK_BITS;
        uint64_t spare : 1; /* named, so that it is zeroed */
    };
};

TC_INLINE void tc_fill_new(char *start, size_t size)
{
    size_t perturb = tc_load(&tc_options.perturb);
    if (tc_likely(tc_load(&tc_options.fill) || perturb))
        tc_pattern_fill(start, size, (uint8_t)(perturb ? ~perturb : tc_load(&tc_options.fill_new)));
}

TC_INLINE size_t tc_front_size(const struct tc_block *block)
{
    size_t front = (size_t)(block->start - block->base);
    return front == TC_ALIGNMENT ? front : tc_min(front - TC_ALIGNMENT, TC_ZONE_MOST);
}

TC_INLINE size_t tc_tail_size(const struct tc_block *block)
{
    return tc_min(block->room - (size_t)(block->start - block->base) - block->size, TC_ZONE_MOST);
}

/* What the heap block's second word holds. */
TC_INLINE uint64_t tc_zone_mark(const struct tc_block *block)
{
    if (tc_unlikely(block->cls == TC_NO_CLASS))
        return tc_pattern_word(TC_ZONE_BYTE);
    const struct tc_slab_entry *entry = tc_slab_map_entry(block->base);
    /* While the inverse is zero, the key may still be that of the slab's class before a recast. */
    bool current = tc_entry_covers(entry, block->base) && tc_load_acquire(&entry->inverse);
    return tc_mark_for(block->base, tc_likely(current) ? entry->key : tc_slab_of(block->base)->key);
}

TC_INLINE void tc_zones_write(const struct tc_block *block)
{
    if (tc_likely(block->start == block->base + TC_ALIGNMENT))
        *(tc_any_word *)block->base = tc_pattern_word(TC_ZONE_BYTE);
    else
        tc_pattern.fill(block->start - tc_front_size(block), tc_front_size(block), TC_ZONE_BYTE);
    *tc_mark_word(block->base) = tc_zone_mark(block);
    tc_pattern_fill(block->start + block->size, tc_tail_size(block), TC_ZONE_BYTE);
}

TC_INLINE bool tc_zones_hold(const struct tc_block *block)
{
    bool front = tc_likely(block->start == block->base + TC_ALIGNMENT)
                     ? !((*(const tc_any_word *)block->base ^ tc_pattern_word(TC_ZONE_BYTE)) |
                         (*tc_mark_word(block->base) ^ tc_zone_mark(block)))
                     : tc_pattern.holds(block->start - tc_front_size(block), tc_front_size(block),
                                        TC_ZONE_BYTE);
    return front && tc_pattern_holds(block->start + block->size, tc_tail_size(block), TC_ZONE_BYTE);
}

TC_INLINE bool tc_freed_block_holds(const struct tc_block *block, union tc_free_record freed)
{
    return (!freed.filled || tc_pattern_holds(block->start, block->size, freed.byte)) &&
           tc_zones_hold(block);
}

#endif
