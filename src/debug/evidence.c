/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding which bytes of a damaged block have changed. */
#include "debug/evidence.h"

struct tc_history tc_history_from_ledger(const struct tc_block *block, union tc_free_record freed)
{
    union tc_origin origin = tc_origin_of(block);
    return (struct tc_history){
        block->start,
        block->size,
        block->state,
        TC_DEBUG,
        .detailed = true,
        .serial = origin.serial,
        .allocated = {tc_status_of(block).call, origin.thread, tc_status_of(block).stack},
        .freed = {freed.call, freed.thread, freed.stack}};
}

static uint8_t expected_at(const struct tc_block *block, union tc_free_record freed,
                           ptrdiff_t offset)
{
    size_t in_mark = (size_t)(block->start + offset - (char *)tc_mark_word(block->base));
    if (in_mark < sizeof(tc_mark))
        return (uint8_t)(tc_zone_mark(block) >> 8 * in_mark);
    if ((size_t)offset >= block->size)
        return TC_ZONE_BYTE;
    return freed.filled ? freed.byte : (uint8_t)block->start[offset];
}

static void compare(struct tc_changes *changes, const struct tc_block *block,
                    union tc_free_record freed, ptrdiff_t from, ptrdiff_t to)
{
    for (ptrdiff_t offset = from; offset < to; offset++) {
        if ((uint8_t)block->start[offset] == expected_at(block, freed, offset))
            continue;
        if (!changes->count++)
            changes->first = offset;
        changes->last = offset;
    }
}

void tc_evidence_take(struct tc_evidence *evidence, const struct tc_block *block,
                      union tc_free_record freed)
{
    const size_t stretch = 512;
    struct tc_changes *changes = &evidence->changes;
    ptrdiff_t end = (ptrdiff_t)(block->size + tc_tail_size(block));
    *evidence = (struct tc_evidence){.block = tc_history_from_ledger(block, freed)};
    compare(changes, block, freed, -(ptrdiff_t)tc_front_size(block), 0);
    for (size_t from = 0; freed.filled && from < block->size; from += stretch) {
        size_t size = tc_min(stretch, block->size - from);
        if (!tc_pattern.holds(block->start + from, size, freed.byte))
            compare(changes, block, freed, (ptrdiff_t)from, (ptrdiff_t)(from + size));
    }
    compare(changes, block, freed, (ptrdiff_t)block->size, end);

    /* A live block's own bytes may be secret, or unreadable, and are not evidence. */
    if (changes->first < 0 && !freed.filled)
        end = 0;
    changes->dumped = changes->count ? tc_min(TC_DUMP_BYTES, (size_t)(end - changes->first)) : 0;
    for (size_t i = 0; i < changes->dumped; i++) {
        changes->found[i] = (uint8_t)block->start[changes->first + (ptrdiff_t)i];
        changes->expected[i] = expected_at(block, freed, changes->first + (ptrdiff_t)i);
    }
    tc_zones_write(block);
    if (freed.filled)
        tc_pattern.fill(block->start, block->size, freed.byte);
}

void tc_evidence_report(const struct tc_evidence *evidence, const char *call)
{
    tc_fault_damage(call, &evidence->block, evidence->changes.first, &evidence->changes);
}

void tc_report_damage(struct tc_block block, union tc_free_record freed, const char *call)
{
    struct tc_evidence evidence;
    tc_evidence_take(&evidence, &block, freed);
    tc_evidence_report(&evidence, call);
}
