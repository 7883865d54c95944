/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Purging inside a slab. */
#include "arena/pages.h"

#include "arena/entries.h"
#include "arena/recast.h"
#include "arena/shelf.h"
#include "span/bets.h"
#include "span/collapse.h"
#include "span/resident.h"
#include "span/shed.h"
#include "sys/memory.h"

_Static_assert(TC_SLAB_MAX / TC_PAGE <= 64, "one word has a bit for each page of a slab");

/* The bits of the kernel's pages that a range touches. */
static uint64_t pages_under(size_t offset, size_t end)
{
    return tc_bits_in_word((offset & -tc_page_size) / TC_PAGE,
                           tc_round_up(end, tc_page_size) / TC_PAGE);
}

static uint64_t pages_in_use(const struct tc_slab *slab)
{
    size_t size = tc_classes[tc_slab_class(slab)].size;
    uint64_t pages = 0;
    for (size_t index = 0; (index = tc_slab_next_block(slab, index, false)) < slab->carved;) {
        size_t end = slab->survivors ? index + 1 : tc_slab_next_block(slab, index, true);
        if (!slab->survivors || tc_slab_part_at(slab, index * size).state == TC_PART_OUT)
            pages |= pages_under(index * size, end * size);
        index = end;
    }
    for (size_t offset = 0; slab->survivors && offset < slab->span->size; offset += TC_PAGE) {
        if (tc_bits_any(tc_covered(slab->survivors), offset / TC_ALIGNMENT,
                        (offset + TC_PAGE) / TC_ALIGNMENT))
            pages |= pages_under(offset, offset + TC_PAGE);
    }
    return pages;
}

bool tc_slab_is_mostly_free_pages(const struct tc_slab *slab)
{
    size_t quarter = slab->span->size / 4;
    return tc_slab_bytes_out(slab) <= quarter &&
           (size_t)__builtin_popcountll(pages_in_use(slab)) * TC_PAGE <= quarter;
}

size_t tc_purge_pages(char *start, uint64_t pages)
{
    size_t bytes = (size_t)__builtin_popcountll(pages) * TC_PAGE;
    while (pages) {
        uint64_t after = pages + (pages & -pages); /* the carry clears the lowest run */
        size_t run = (size_t)__builtin_popcountll(pages & ~after) * TC_PAGE;
        tc_resident_write_off(run, tc_memory_purge(start + tc_lowest_bit(pages) * TC_PAGE, run));
        pages &= after;
    }
    return bytes;
}

/* Meanwhile the slab is on no list, so only frees can reach it, and they leave it where it is. */
static size_t purge_unlocked(struct tc_shelf *shelf, struct tc_slab *slab, uint64_t pages)
{
    struct tc_span *span = slab->span;
    bool first = !slab->purged;
    slab->purged = true;
    tc_store(&span->purged_pages, span->purged_pages | pages);
    tc_entries_update(slab, slab);
    tc_shelf_unfile(shelf, slab);
    slab->place = TC_SLAB_PURGING;
    slab->refile_at = UINT16_MAX;
    tc_shelf_unlock(shelf);
    if (first)
        tc_prepare_to_give_back(span->start, span->size);
    size_t bytes = tc_purge_pages(span->start, pages);
    tc_shelf_lock(shelf);
    return bytes;
}

size_t tc_slab_purge(struct tc_shelf *shelf, struct tc_slab *slab)
{
    struct tc_span *span = slab->span;
    uint64_t pages = pages_under(0, span->size) & ~pages_in_use(slab) & ~span->purged_pages;
    size_t out = tc_slab_bytes_out(slab);
    size_t bytes = pages ? purge_unlocked(shelf, slab, pages) : 0;
    if (tc_slab_bytes_out(slab) == out) {
        tc_shelf_file_purged(shelf, slab);
    } else if (!tc_slab_is_empty(slab)) {
        tc_shelf_refile(shelf, slab);
    } else {
        size_t purged = tc_slab_purged_bytes(slab);
        tc_shelf_close(shelf, slab);
        tc_shelf_unlock(shelf);
        tc_span_free_part_purged(span, purged);
        tc_shelf_lock(shelf);
    }
    return bytes;
}

bool tc_slab_revive(struct tc_slab *slab)
{
    if (!slab->purged)
        return true;
    if (!tc_resident_add(tc_slab_purged_bytes(slab)))
        return false;
    tc_raise(&tc_shelf_of(slab)->refaulted, slab->span->size);
    tc_collapse_note_refill(slab->span->start, slab->span->size);
    tc_slab_mark_free_blocks(slab, true);
    slab->purged = false;
    tc_store(&slab->span->purged_pages, 0);
    tc_entries_update(slab, slab);
    return true;
}
