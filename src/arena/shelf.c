/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shelf's lists and counts. */
#include "arena/shelf.h"

#include "arena/recast.h"
#include "span/resident.h"

uint8_t tc_period;

static void report(struct tc_shelf *shelf)
{
    struct tc_arena *arena = tc_shelf_arena(shelf);
    size_t before = shelf->reported_bytes;
    shelf->reported_bytes = shelf->free_bytes;
    tc_sharing_count(TC_ARENA_WRITES);
    size_t in_arena = tc_atomic_add(&arena->free_bytes, shelf->free_bytes - before);
    if (in_arena > tc_load(&arena->review_at) && shelf->free_bytes > before)
        tc_ask_for_review();
}

/* The arena's count follows in steps of half a slab, so that it sees each slab come and go. */
void tc_shelf_tell_arena(struct tc_shelf *shelf)
{
    if (tc_unlikely(shelf->free_bytes - shelf->reported_bytes + TC_SLAB_UNIT / 2 > TC_SLAB_UNIT ||
                    !shelf->slabs))
        report(shelf);
}

void tc_shelf_count(struct tc_shelf *shelf, size_t blocks, size_t bytes)
{
    tc_raise(&shelf->free, blocks);
    tc_raise(&shelf->free_bytes, bytes);
    tc_shelf_tell_arena(shelf);
}

void tc_shelf_add(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_assert(tc_slab_class(slab) == tc_shelf_class(shelf) && cds_list_empty(&slab->link));
    tc_store_release(&slab->shelf, shelf->number);
    tc_raise(&shelf->slabs, 1);
    tc_shelf_count(shelf, slab->free, slab->span->size - tc_slab_bytes_out(slab));
}

void tc_shelf_remove(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_shelf_unfile(shelf, slab);
    tc_lower(&shelf->slabs, 1);
    /* This is no sign that the class is using its blocks up. */
    tc_store(&shelf->free_at_growth, tc_excess(tc_load(&shelf->free_at_growth), slab->free));
    tc_shelf_count(shelf, -(size_t)slab->free, tc_slab_bytes_out(slab) - slab->span->size);
}

void tc_shelf_close(struct tc_shelf *shelf, struct tc_slab *slab)
{
    unsigned kind = tc_slab_record_kind(slab->blocks);
    tc_shelf_remove(shelf, slab);
    tc_slab_close(slab);
    tc_arena_put_record(tc_shelf_arena(shelf), kind, slab);
}

void tc_shelf_unfile(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_assert(tc_shelf_of(slab) == shelf && tc_lock_is_mine(&shelf->lock, TC_RANK_SHELF));
    cds_list_del_init(&slab->link);
    if (shelf->current == slab)
        shelf->current = NULL;
    slab->swept = false;
    slab->refile_at = TC_UNFILED;
}

/* First in, first out: the longer a slab waits, the more free blocks it has gathered. */
void tc_shelf_file(struct tc_shelf *shelf, struct tc_slab *slab, bool swept)
{
    size_t until;
    enum tc_slab_list list = tc_fullness_of(slab->free, slab->blocks, &until);
    if (slab->survivors && tc_load(&tc_recasting_is_off))
        list = TC_FULL;
    tc_shelf_unfile(shelf, slab);
    slab->swept = swept;
    slab->period = tc_load(&tc_period) & TC_PERIOD_MASK;
    slab->refile_at = (uint16_t)(swept ? slab->free + 1u : until);
    if (list == TC_FULL && (swept || !slab->survivors))
        return;
    /* A swept slab that has lost no page costs no page fault, so refills take it first. */
    if (swept && !slab->span->purged_pages)
        cds_list_add(&slab->link, &shelf->lists[TC_SWEPT]);
    else
        cds_list_add_tail(&slab->link, &shelf->lists[swept ? TC_SWEPT : list]);
    uint64_t *roomy = &tc_shelf_arena(shelf)->roomy_shelves;
    uint64_t bit = (uint64_t)1 << tc_shelf_class(shelf);
    if (list != TC_CROWDED && list != TC_FULL && !(tc_load(roomy) & bit))
        __atomic_fetch_or(roomy, bit, __ATOMIC_RELAXED);
}

void tc_slab_ask_for_filing(struct tc_slab *slab)
{
    if (slab->refile_at != TC_UNFILED)
        slab->refile_at = 0;
}

void tc_shelf_make_current(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_assert(slab->free > 0 && !slab->span->purged_pages);
    if (shelf->current)
        tc_shelf_file(shelf, shelf->current, false);
    tc_shelf_unfile(shelf, slab);
    slab->refile_at = slab->blocks;
    shelf->current = slab;
}

struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf)
{
    struct tc_slab *slab = NULL;
    for (unsigned list = 0; !slab && list < TC_FULL; list++)
        slab = tc_shelf_first_in(shelf, list);
    return slab;
}

struct tc_slab *tc_shelf_emptiest(const struct tc_shelf *shelf)
{
    struct tc_slab *slab = tc_shelf_first_in(shelf, TC_SPARSE);
    if (!slab)
        slab = tc_shelf_first_in(shelf, TC_HALF_FREE);
    return slab ? slab : tc_shelf_first_in(shelf, TC_ROOMY);
}

size_t tc_shelf_take_stock(struct tc_shelf *shelf)
{
    size_t free = tc_load(&shelf->free);
    size_t before = tc_load(&shelf->free_at_growth);
    if (free != before)
        tc_store(&shelf->free_at_growth, free);
    return tc_shelf_surplus(free, before, tc_load(&shelf->slabs),
                            tc_classes[tc_shelf_class(shelf)]);
}
