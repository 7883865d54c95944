/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One slab's bitmap, marks and map entries. */
#include "arena/slab.h"

#include "sys/memory.h"

#include <string.h>
#include <sys/auxv.h>

uint64_t tc_outside_magic = ((uint64_t)1 << 32) / TC_PAGE;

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

unsigned tc_slab_record_kind(size_t cls)
{
    size_t size =
        sizeof(struct tc_slab) + tc_bitmap_words(tc_classes[cls].blocks) * sizeof(uint64_t);
    unsigned kind = TC_SLAB_RECORD + (unsigned)((size - 1) / TC_CACHE_LINE);
    tc_assert(kind < TC_RECORD_KINDS);
    return kind;
}

void tc_slab_open(struct tc_slab *slab, struct tc_span *span, size_t cls, uint64_t serial)
{
    const struct tc_class *shape = &tc_classes[cls];
    tc_assert(span->state == TC_SPAN_BUSY && span->size == shape->slab_size);
    tc_assert(tc_is_aligned(span->start, TC_SLAB_UNIT));
    slab->span = span;
    slab->key = TC_MARK_TOP | tc_scramble(secret + serial) >> 16 << 8 | cls;
    slab->free = shape->blocks;
    tc_store(&slab->carved, 0);
    slab->first_word = 0;
    slab->purged_pages = 0;
    slab->idle = false;
    memset(slab->bitmap, 0, tc_bitmap_words(shape->blocks) * sizeof(uint64_t));
    /* A bad pointer's search may have seen the state of an earlier slab, and come to this one. */
    tc_store_release(&span->slab, slab);
    tc_span_set_state(span, TC_SPAN_SLAB);

    for (char *unit = span->start; unit < tc_span_end(span); unit += TC_SLAB_UNIT) {
        struct tc_slab_entry *entry = tc_slab_map_entry(unit);
        struct tc_slab *vacant = NULL;
        tc_pagemap_set(unit, span);
        if (tc_slab_map_is_reserved(entry) || !tc_compare_swap(&entry->slab, &vacant, slab)) {
            tc_store(&tc_outside_magic, (uint64_t)1 << 32);
            continue;
        }
        entry->key = slab->key;
        entry->magic = shape->magic;
        tc_store(&entry->start, (uintptr_t)span->start);
    }
}

void tc_slab_close(struct tc_slab *slab)
{
    struct tc_span *span = slab->span;
    tc_assert(slab->free == tc_classes[tc_slab_class(slab)].blocks && span->slab == slab);
    for (char *unit = span->start; unit < tc_span_end(span); unit += TC_SLAB_UNIT) {
        struct tc_slab_entry *entry = tc_slab_map_entry(unit);
        if (tc_load(&entry->slab) != slab)
            continue;
        tc_store(&entry->bound, 0);
        tc_store(&entry->start, 0);
        tc_store_release(&entry->slab, NULL);
    }
    tc_span_set_state(span, TC_SPAN_BUSY);
}

void tc_slab_publish_bound(const struct tc_slab *slab)
{
    const struct tc_span *span = slab->span;
    uint32_t carved = slab->purged_pages ? 0 : slab->carved;
    for (char *unit = span->start; unit < tc_span_end(span); unit += TC_SLAB_UNIT) {
        struct tc_slab_entry *entry = tc_slab_map_entry(unit);
        if (tc_load(&entry->slab) == slab)
            tc_store(&entry->bound, carved * tc_classes[tc_slab_class(slab)].step);
    }
}

char *tc_slab_carve(struct tc_slab *slab, size_t count)
{
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    char *first = slab->span->start + (size_t)slab->carved * shape->size;
    tc_assert(slab->carved + count <= shape->blocks);
    tc_store(&slab->carved, (uint16_t)(slab->carved + count));
    slab->free = (uint16_t)(slab->free - count);
    tc_slab_publish_bound(slab);
    return first;
}

size_t tc_slab_take(struct tc_slab *slab, void **end, size_t wanted)
{
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    size_t count = tc_min(wanted, slab->free - (size_t)(shape->blocks - slab->carved));
    tc_assert(slab->free >= shape->blocks - slab->carved && !slab->purged_pages);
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
    slab->free = (uint16_t)(slab->free - count);
    return count;
}

/* The first block from `index` on that is out, if `out`, or else free. */
static size_t next_block(const struct tc_slab *slab, size_t index, bool out)
{
    for (; index < slab->carved; index = (index | 63) + 1) {
        uint64_t word = slab->bitmap[index / 64];
        uint64_t bits = (out ? ~word : word) >> (index % 64);
        if (bits)
            return tc_min(index + tc_lowest_bit(bits), slab->carved);
    }
    return slab->carved;
}

size_t tc_slab_purge(struct tc_slab *slab)
{
    const struct tc_span *span = slab->span;
    size_t size = tc_classes[tc_slab_class(slab)].size;
    size_t before = slab->purged_pages;
    size_t pages = 0;
    for (size_t index = 0; index < slab->carved;) {
        size_t first = next_block(slab, index, false);
        index = next_block(slab, first, true);
        char *start = tc_align_up(span->start + first * size, tc_page_size);
        char *end = index == slab->carved ? tc_span_end(span) : span->start + index * size;
        end = tc_align_down(end, tc_page_size);
        if (start >= end)
            continue;
        /* The fast path must stop trusting the marks before they go. */
        pages += (size_t)(end - start) / TC_PAGE;
        slab->purged_pages = (uint8_t)pages;
        tc_slab_publish_bound(slab);
        tc_memory_purge(start, (size_t)(end - start));
    }
    return slab->purged_pages - before;
}

void tc_slab_revive(struct tc_slab *slab)
{
    size_t size = tc_classes[tc_slab_class(slab)].size;
    for (size_t index = 0; (index = next_block(slab, index, false)) < slab->carved; index++) {
        char *block = slab->span->start + index * size;
        *tc_mark_word(block) = tc_mark_for(block, slab->key);
    }
    slab->purged_pages = 0;
    tc_slab_publish_bound(slab);
}
