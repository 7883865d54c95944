/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding which bytes of a damaged block have changed. */
#include "debug/faults.h"

static uint8_t expected_at(const struct tc_debug_block *block, union tc_farewell farewell,
                           ptrdiff_t offset)
{
    size_t in_mark = (size_t)(block->user + offset - (char *)tc_mark_word(block->start));
    if (in_mark < sizeof(tc_mark))
        return (uint8_t)(tc_zone_mark(block) >> 8 * in_mark);
    if ((size_t)offset >= block->size)
        return TC_ZONE_BYTE;
    return farewell.filled ? farewell.byte : (uint8_t)block->user[offset];
}

static void note(struct tc_evidence *evidence, const struct tc_debug_block *block, ptrdiff_t from,
                 ptrdiff_t to)
{
    for (ptrdiff_t offset = from; offset < to; offset++) {
        if ((uint8_t)block->user[offset] == expected_at(block, evidence->farewell, offset))
            continue;
        if (!evidence->changed++)
            evidence->first = offset;
        evidence->last = offset;
    }
}

void tc_evidence_take(struct tc_evidence *evidence, const struct tc_debug_block *block,
                      union tc_farewell farewell)
{
    const size_t stretch = 512;
    ptrdiff_t end = (ptrdiff_t)(block->size + tc_tail_size(block));
    *evidence = (struct tc_evidence){block->user, block->size, block->status, block->record->origin,
                                     .farewell = farewell};
    note(evidence, block, -(ptrdiff_t)tc_front_size(block), 0);
    for (size_t from = 0; farewell.filled && from < block->size; from += stretch) {
        size_t size = tc_min(stretch, block->size - from);
        if (!tc_pattern.holds(block->user + from, size, farewell.byte))
            note(evidence, block, (ptrdiff_t)from, (ptrdiff_t)(from + size));
    }
    note(evidence, block, (ptrdiff_t)block->size, end);

    /* A live block's own bytes may be secret, or unreadable, and are not evidence. */
    if (evidence->first < 0 && !farewell.filled)
        end = 0;
    evidence->dumped =
        evidence->changed ? tc_min(TC_DUMP_BYTES, (size_t)(end - evidence->first)) : 0;
    for (size_t i = 0; i < evidence->dumped; i++) {
        evidence->found[i] = (uint8_t)block->user[evidence->first + (ptrdiff_t)i];
        evidence->expected[i] = expected_at(block, farewell, evidence->first + (ptrdiff_t)i);
    }
    tc_zones_write(block);
    if (farewell.filled)
        tc_pattern.fill(block->user, block->size, farewell.byte);
}
