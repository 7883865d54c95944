/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Searching a user heap's slab, and purging it. */
#include "user/slab.h"

#include "arena/pages.h"
#include "base/bitmap.h"
#include "span/bets.h"
#include "sys/memory.h"

_Static_assert(TC_USER_SLAB_MAX / TC_PAGE <= 16, "`purged` has a bit for each page");
_Static_assert(sizeof(struct tc_user_slab) + 2 * sizeof(uint64_t) <= 2 * TC_CACHE_LINE,
               "a record has two lines, and then one for each page");

unsigned tc_user_slab_record_kind(size_t size)
{
    return TC_USER_SLAB_RECORD + (size > TC_PAGE) + (size > 4 * TC_PAGE);
}

void tc_user_slab_init(struct tc_user_slab *slab, size_t size, size_t lane)
{
    size_t units = size / TC_ALIGNMENT;
    tc_assert(size <= TC_USER_SLAB_MAX);
    tc_store(&slab->member.record_kind, (uint8_t)tc_user_slab_record_kind(size));
    tc_store(&slab->units, (uint16_t)units);
    slab->after = slab->before = NULL;
    slab->used = slab->next = slab->freed = slab->purged = 0;
    slab->limit = (uint16_t)units;
    slab->lane = (uint8_t)lane;
    slab->kept = false;
    /* The statistics may still be reading the record's last life. */
    for (size_t word = 0; word <= units / 64; word++) {
        tc_store_plain(&slab->edges[word][TC_START], 0);
        tc_store_plain(&slab->edges[word][TC_STOP], 0);
    }
}

/* The last start at or before `unit`, or else the slab's end. */
static size_t start_up_to(const struct tc_user_slab *slab, size_t unit)
{
    size_t units = tc_load(&slab->units);
    for (size_t end = unit < units ? unit + 1 : 0; end; end = (end - 1) & ~(size_t)63) {
        uint64_t bits = tc_load(&slab->edges[(end - 1) / 64][TC_START]) << (63 - (end - 1) % 64);
        if (bits)
            return end - 1 - (63 - tc_highest_bit(bits));
    }
    return units;
}

void tc_user_slab_locate(const struct tc_user_slab *slab, const void *p, struct tc_block *block)
{
    char *first = tc_load(&slab->member.start);
    size_t unit = ((uintptr_t)p - (uintptr_t)first) / TC_ALIGNMENT;
    struct tc_run run = tc_user_slab_next_block(slab, start_up_to(slab, unit));
    size_t size = tc_run_bytes(run);
    *block = (struct tc_block){.state = TC_BLOCK_RELEASED, .cls = TC_NO_CLASS};
    if (run.start <= unit && unit < run.stop && size <= TC_SMALL_MAX) {
        char *start = first + run.start * TC_ALIGNMENT;
        *block = (struct tc_block){start,
                                   size,
                                   start,
                                   size,
                                   TC_BLOCK_LIVE,
                                   TC_IN_HEAP,
                                   .cls = tc_class_of(size),
                                   .slab = (struct tc_user_slab *)slab};
    }
}

/* The first unit from `unit` on where a block stops and none starts. There must be one. */
static size_t next_gap(const struct tc_user_slab *slab, size_t unit)
{
    for (;; unit = (unit | 63) + 1) {
        const uint64_t *edges = slab->edges[unit / 64];
        uint64_t bits = (edges[TC_STOP] & ~edges[TC_START]) >> unit % 64;
        if (bits)
            return unit + tc_lowest_bit(bits);
    }
}

bool tc_user_slab_seek(struct tc_user_slab *slab, size_t size, size_t alignment)
{
    char *first = slab->member.start;
    for (size_t unit = slab->next; unit < slab->units;) {
        size_t limit = tc_min(tc_edge_next(slab, TC_START, unit), slab->units);
        size_t offset = (size_t)(tc_align_up(first + unit * TC_ALIGNMENT, alignment) - first);
        if (offset + size <= limit * TC_ALIGNMENT) {
            size_t parked_stop = tc_edge_next(slab, TC_STOP, unit + 1);
            if (parked_stop <= limit) {
                /* Only in a class's own lane is it known where a parked place begins. */
                limit = slab->lane < TC_CLASSES
                            ? parked_stop - tc_classes[slab->lane].size / TC_ALIGNMENT
                            : unit;
                if (offset + size > limit * TC_ALIGNMENT) {
                    unit = parked_stop;
                    continue;
                }
            }
            slab->next = (uint16_t)(offset / TC_ALIGNMENT);
            slab->limit = (uint16_t)limit;
            return true;
        }
        unit = limit < slab->units ? next_gap(slab, limit) : limit;
    }
    return false;
}

/* The bits of the kernel's pages that lie wholly in a run. A slab need not start on one. */
static uint64_t pages_within(const struct tc_user_slab *slab, struct tc_run run)
{
    char *first = slab->member.start;
    char *from = tc_align_up(first + run.start * TC_ALIGNMENT, tc_page_size);
    char *to = tc_align_down(first + run.stop * TC_ALIGNMENT, tc_page_size);
    return from < to
               ? tc_bits_in_word((size_t)(from - first) / TC_PAGE, (size_t)(to - first) / TC_PAGE)
               : 0;
}

size_t tc_user_slab_purge(struct tc_user_slab *slab)
{
    struct tc_span *span = tc_user_slab_span(slab);
    uint64_t pages = 0;
    for (size_t unit = 0; unit < slab->units;) {
        size_t limit = tc_min(tc_edge_next(slab, TC_START, unit), slab->units);
        pages |= pages_within(slab, (struct tc_run){unit, limit});
        unit = limit < slab->units ? next_gap(slab, limit) : limit;
    }
    pages &= ~(uint64_t)slab->purged;
    if (!pages)
        return 0;
    if (!slab->purged)
        tc_prepare_to_give_back(span->start, span->size);
    slab->purged |= (uint16_t)pages;
    slab->limit = slab->next; /* so that the next block comes by way of a count of these pages */
    return tc_purge_pages(span->start, pages);
}
