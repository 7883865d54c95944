/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One slab's bitmap and marks. */
#include "arena/slab.h"

#include "arena/entries.h"

#include <string.h>
#include <sys/auxv.h>

static uint64_t secret;

void tc_slabs_init(void)
{
    uint64_t random[2] = {(uintptr_t)&secret, (uintptr_t)random};
    const void *from_kernel =
        (const void *)getauxval(AT_RANDOM); /* NOLINT(performance-no-int-to-ptr) */
    if (from_kernel)
        memcpy(random, from_kernel, sizeof random);
    /* libc makes its stack canary of these bytes, so neither half may be recoverable. */
    secret = tc_scramble(random[0]) + random[1];
}

unsigned tc_slab_record_kind(size_t blocks)
{
    size_t size = sizeof(struct tc_slab) + tc_bitmap_words(blocks) * sizeof(uint64_t);
    unsigned kind = TC_SLAB_RECORD + (unsigned)((size - 1) / TC_CACHE_LINE);
    tc_assert(kind < TC_SURVIVORS_RECORD);
    return kind;
}

void tc_slab_init(struct tc_slab *slab, struct tc_span *span, uint64_t key, size_t blocks)
{
    tc_assert(tc_is_aligned(span->start, TC_SLAB_UNIT) &&
              blocks * tc_classes[tc_class_of_key(key)].size <= span->size);
    /* A reader that still has the record from its last life must not believe what follows. */
    (void)tc_exchange(&slab->version, slab->version + 1);
    tc_store(&slab->span, span);
    tc_store(&slab->key, key);
    tc_store(&slab->survivors, NULL);
    tc_store(&slab->blocks, (uint16_t)blocks);
    tc_store(&slab->free, (uint16_t)blocks);
    tc_store(&slab->carved, 0);
    slab->first_word = 0;
    slab->swept = false;
    CDS_INIT_LIST_HEAD(&slab->link);
    for (size_t word = 0; word < tc_bitmap_words(blocks); word++)
        tc_store(&slab->bitmap[word], 0);
}

void tc_slab_open(struct tc_slab *slab, struct tc_span *span, size_t cls, uint64_t serial)
{
    tc_assert(span->state == TC_SPAN_BUSY && span->size == tc_classes[cls].slab_size);
    tc_slab_init(slab, span, tc_key_for_class(TC_MARK_TOP | tc_scramble(secret + serial) >> 8, cls),
                 tc_classes[cls].blocks);
    tc_store(&span->purged_pages, 0);
    /* A bad pointer's search may have seen the state of an earlier slab, and come to this one. */
    tc_store_release(&span->slab, slab);
    tc_span_set_state(span, TC_SPAN_SLAB);
    for (char *unit = span->start; unit < tc_span_end(span); unit += TC_SLAB_UNIT)
        tc_pagemap_set(unit, span);
    tc_entries_claim(slab);
}

void tc_slab_close(struct tc_slab *slab)
{
    tc_assert(tc_slab_is_empty(slab) && slab->span->slab == slab);
    tc_entries_release(slab);
    tc_span_set_state(slab->span, TC_SPAN_BUSY);
}

char *tc_slab_carve(struct tc_slab *slab, size_t count)
{
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    char *first = slab->span->start + (size_t)slab->carved * shape->size;
    tc_assert(slab->carved + count <= slab->blocks);
    tc_store(&slab->carved, (uint16_t)(slab->carved + count));
    tc_lower(&slab->free, (uint16_t)count);
    tc_entries_update(slab, slab);
    return first;
}

size_t tc_slab_take(struct tc_slab *slab, void **end, size_t wanted)
{
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    size_t count = tc_min(wanted, slab->free - (size_t)(slab->blocks - slab->carved));
    tc_assert(slab->free >= slab->blocks - slab->carved && !slab->span->purged_pages);
    if (!count)
        return 0;
    size_t size = shape->size;
    char *start = slab->span->start;
    size_t word = slab->first_word;
    for (void **stop = end - count;; word++) {
        tc_assert(word < tc_bitmap_words(slab->carved));
        uint64_t bits = slab->bitmap[word];
        char *first = start + word * 64 * size;
        for (; bits && end > stop; bits &= bits - 1)
            *--end = first + tc_lowest_bit(bits) * size;
        tc_store(&slab->bitmap[word], bits);
        if (end == stop)
            break;
    }
    slab->first_word = (uint8_t)word;
    tc_lower(&slab->free, (uint16_t)count);
    return count;
}

size_t tc_slab_next_not_free(const struct tc_slab *slab, size_t index)
{
    for (; index < slab->carved; index = (index | 63) + 1) {
        uint64_t bits = ~slab->bitmap[index / 64] >> (index % 64);
        if (bits)
            return tc_min(index + tc_lowest_bit(bits), slab->carved);
    }
    return slab->carved;
}

void tc_slab_mark_free_blocks(const struct tc_slab *slab, bool marked)
{
    size_t size = tc_classes[tc_slab_class(slab)].size;
    for (size_t word = 0; word < tc_bitmap_words(slab->carved); word++) {
        for (uint64_t bits = slab->bitmap[word]; bits; bits &= bits - 1) {
            char *block = slab->span->start + (word * 64 + tc_lowest_bit(bits)) * size;
            *tc_mark_word(block) = marked ? tc_mark_for(block, slab->key) : 0;
        }
    }
}
