/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the free pages in slabs, and purging them. */
#include "arena/pages.h"

#include "arena/entries.h"
#include "arena/recast.h"
#include "arena/shelf.h"
#include "span/bets.h"
#include "span/collapse.h"
#include "span/resident.h"
#include "span/supply.h"

_Static_assert(TC_CLASSES == 64, "one word has a bit for each shelf of an arena");
_Static_assert(TC_SLAB_MAX / TC_PAGE <= 64, "one word has a bit for each page of a slab");

/* Whether a survivor, or another block that is out, lies on the kernel's page at this offset. */
static bool page_is_in_use(const struct tc_slab *slab, size_t offset)
{
    struct tc_class shape = tc_classes[tc_slab_class(slab)];
    if (tc_survivors_overlap(slab->survivors, offset, tc_page_size))
        return true;
    for (size_t index = tc_block_index(offset, shape.magic);; index++) {
        index = tc_slab_next_not_free(slab, index);
        if (index == slab->carved || index * shape.size >= offset + tc_page_size)
            return false;
        if (!tc_survivors_overlap(slab->survivors, index * shape.size, shape.size))
            return true;
    }
}

static uint64_t pages_in_use(const struct tc_slab *slab)
{
    uint64_t pages = 0;
    for (size_t offset = 0; offset < slab->span->size; offset += tc_page_size) {
        if (page_is_in_use(slab, offset))
            pages |= tc_bits_in_word(offset / TC_PAGE, (offset + tc_page_size) / TC_PAGE);
    }
    return pages;
}

size_t tc_purge_pages(char *start, uint64_t pages)
{
    size_t bytes = tc_bytes_of_pages(pages);
    while (pages) {
        uint64_t after = pages + (pages & -pages); /* the carry clears the lowest run */
        size_t run = tc_bytes_of_pages(pages & ~after);
        tc_resident_write_off(run, tc_memory_purge(start + tc_lowest_bit(pages) * TC_PAGE, run));
        pages &= after;
    }
    return bytes;
}

size_t tc_slab_purge(struct tc_shelf *shelf, struct tc_slab *slab)
{
    struct tc_span *span = slab->span;
    uint64_t before = span->purged_pages;
    uint64_t pages = tc_bits_in_word(0, span->size / TC_PAGE) & ~pages_in_use(slab) & ~before;
    size_t out = tc_slab_bytes_out(slab);
    if (pages) {
        tc_store(&span->purged_pages, before | pages);
        tc_entries_update(slab, slab);
        /* Meanwhile only frees can reach the slab, and they leave it where it is. */
        tc_shelf_unfile(shelf, slab);
        tc_shelf_unlock(shelf);
        if (!before)
            tc_prepare_to_give_back(span->start, span->size);
        tc_purge_pages(span->start, pages);
        tc_shelf_lock(shelf);
    }
    if (tc_slab_is_empty(slab)) {
        tc_shelf_close(shelf, slab);
        tc_shelf_unlock(shelf);
        tc_span_free_part_purged(span, tc_bytes_of_pages(before | pages));
        tc_shelf_lock(shelf);
    } else {
        tc_shelf_file(shelf, slab, tc_slab_bytes_out(slab) == out);
    }
    return tc_bytes_of_pages(pages);
}

bool tc_slab_revive(struct tc_slab *slab)
{
    struct tc_span *span = slab->span;
    if (!span->purged_pages)
        return true;
    if (!tc_resident_add(tc_bytes_of_pages(span->purged_pages)))
        return false;
    tc_collapse_note_refill(span->start, span->size);
    tc_slab_mark_free_blocks(slab, true);
    tc_store(&span->purged_pages, 0);
    tc_entries_update(slab, slab);
    return true;
}

/* The next slab to purge, or NULL. */
static struct tc_slab *choose_slab(struct tc_shelf *shelf, enum tc_slab_choice choice)
{
    struct tc_slab *slab = tc_shelf_emptiest(shelf);
    if (choice == TC_OLD_SLABS) {
        slab = tc_shelf_first_in(shelf, TC_SPARSE);
        return slab && ((tc_load(&tc_period) - slab->period) & TC_PERIOD_MASK) > 1 ? slab : NULL;
    }
    if (choice == TC_CHEAP_SLABS && slab &&
        (tc_slab_bytes_out(slab) > slab->span->size / 4 ||
         tc_bytes_of_pages(pages_in_use(slab)) > slab->span->size / 4)) {
        tc_shelf_file(shelf, slab, false); /* so that another is tried next time */
        return NULL;
    }
    if (choice == TC_ALL_SLABS && !slab && !(slab = tc_shelf_first_in(shelf, TC_CROWDED)) &&
        !(slab = tc_shelf_first_in(shelf, TC_FULL)))
        slab = shelf->current;
    return slab;
}

/*
 * Purges until `*purged` reaches the goal, and returns false if the slice ends first. The count of
 * slabs bounds the work, since other threads' frees bring swept slabs back. The clock is read only
 * after a step, or a slow one could use up every slice on shelves that have nothing to give.
 */
static bool purge_shelf(struct tc_shelf *shelf, enum tc_slab_choice choice, size_t goal,
                        size_t *purged, struct tc_slice *slice)
{
    for (size_t left = tc_load(&shelf->slabs); left && *purged < goal; left--) {
        tc_shelf_lock(shelf);
        struct tc_slab *slab = choose_slab(shelf, choice);
        size_t step = slab ? tc_slab_purge(shelf, slab) : 0;
        tc_shelf_unlock(shelf);
        if (!slab)
            break;
        *purged += step;
        tc_slice_gave_back(slice, tc_max(step, TC_SLAB_UNIT));
        if (tc_slice_is_over(slice))
            return false;
    }
    return true;
}

size_t tc_slabs_purge(enum tc_slab_choice choice, size_t bytes, struct tc_slice *slice)
{
    size_t purged = 0;
    bool in_time = !tc_slice_is_over(slice);
    tc_for_each_arena (arena) {
        uint64_t shelves = choice == TC_ALL_SLABS ? UINT64_MAX : tc_load(&arena->roomy_shelves);
        for (; shelves; shelves &= shelves - 1) {
            struct tc_shelf *shelf = &arena->shelves[tc_lowest_bit(shelves)];
            size_t goal = bytes;
            if (choice == TC_CHEAP_SLABS || choice == TC_SPARE_SLABS)
                goal = tc_min(goal, purged + tc_shelf_take_stock(shelf));
            in_time = in_time && purge_shelf(shelf, choice, goal, &purged, slice);
        }
    }
    return purged;
}
