/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shelf's lists and counts. */
#include "arena/shelf.h"

#include "arena/recast.h"
#include "span/resident.h"

void tc_shelf_report(struct tc_shelf *shelf)
{
    struct tc_arena *arena = tc_shelf_arena(shelf);
    size_t before = shelf->reported_bytes;
    shelf->reported_bytes = shelf->free_bytes;
    tc_sharing_count(TC_ARENA_WRITES);
    if (tc_atomic_add(&arena->free_bytes, shelf->free_bytes - before) >
            tc_load(&arena->review_at) &&
        shelf->free_bytes > before)
        tc_store(&tc_review_is_due, true);
}

void tc_shelf_add(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_assert(tc_slab_class(slab) == tc_shelf_class(shelf));
    tc_store(&slab->shelf, shelf->number);
    tc_assert(slab->place == TC_SLAB_FULL);
    tc_raise(&shelf->slabs, 1);
    tc_raise(&shelf->free, slab->free);
    tc_raise(&shelf->free_bytes, slab->span->size - tc_slab_bytes_out(slab));
    tc_shelf_report(shelf);
}

void tc_shelf_remove(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_shelf_unfile(shelf, slab);
    tc_lower(&shelf->slabs, 1);
    tc_shelf_lower_free(shelf, slab->free);
    /* This is no sign that the class is using its blocks up. */
    tc_store(&shelf->free_at_growth, tc_excess(tc_load(&shelf->free_at_growth), slab->free));
    tc_lower(&shelf->free_bytes, slab->span->size - tc_slab_bytes_out(slab));
    tc_shelf_report(shelf);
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
    tc_assert((slab->place == TC_SLAB_CURRENT) == (shelf->current == slab));
    if (slab->place < TC_SLAB_LISTS)
        cds_list_del(&slab->link);
    else if (slab->place == TC_SLAB_CURRENT)
        shelf->current = NULL;
    slab->place = TC_SLAB_FULL;
    slab->refile_at = (uint16_t)(slab->free + 1);
}

/* First in, first out: the longer a slab waits, the more free blocks it has gathered. */
static void file(struct tc_shelf *shelf, struct tc_slab *slab, enum tc_slab_place place,
                 size_t until)
{
    struct tc_arena *arena = tc_shelf_arena(shelf);
    uint64_t bit = (uint64_t)1 << tc_slab_class(slab);
    tc_shelf_unfile(shelf, slab);
    slab->place = place;
    slab->refile_at = (uint16_t)until;
    if (place == TC_SLAB_FULL)
        return;
    cds_list_add_tail(&slab->link, &shelf->lists[place]);
    bool roomy =
        place != TC_SLAB_CROWDED && place != TC_SLAB_NO_FREE_PAGE && place != TC_SLAB_BLOCKED;
    if (roomy && !(tc_load(&arena->roomy_shelves) & bit))
        __atomic_fetch_or(&arena->roomy_shelves, bit, __ATOMIC_RELAXED);
}

void tc_shelf_refile(struct tc_shelf *shelf, struct tc_slab *slab)
{
    size_t until;
    enum tc_slab_place place = tc_slab_place_for(slab->free, slab->blocks, &until);
    file(shelf, slab, place == TC_SLAB_FULL && slab->survivors ? TC_SLAB_BLOCKED : place, until);
}

void tc_shelf_note_free(struct tc_shelf *shelf, struct tc_slab *slab)
{
    if (slab->place == TC_SLAB_PURGED && slab->refile_at) {
        size_t free_at_purge = slab->refile_at - 1u;
        size_t out_at_purge = tc_slab_blocks_out(slab) + slab->free - free_at_purge;
        size_t until = free_at_purge + tc_max(out_at_purge / TC_REST_SHARE, 1);
        if (slab->free < until) {
            file(shelf, slab, TC_SLAB_PURGED_THEN_FREED, until);
            return;
        }
    }
    tc_shelf_refile(shelf, slab);
}

void tc_shelf_file_unusable(struct tc_shelf *shelf, struct tc_slab *slab)
{
    file(shelf, slab, slab->survivors ? TC_SLAB_BLOCKED : TC_SLAB_FULL, slab->free + 1u);
}

void tc_shelf_file_purged(struct tc_shelf *shelf, struct tc_slab *slab)
{
    enum tc_slab_place place = TC_SLAB_PURGED;
    if (!slab->free || slab->place == TC_SLAB_BLOCKED)
        place = TC_SLAB_FULL;
    else if (slab->place == TC_SLAB_CROWDED && !slab->purged)
        place = TC_SLAB_NO_FREE_PAGE;
    file(shelf, slab, place, slab->free + 1u);
}

static struct tc_slab *first_of(const struct tc_shelf *shelf, enum tc_slab_place place)
{
    const struct cds_list_head *list = &shelf->lists[place];
    return list->next == list ? NULL : cds_list_entry(list->next, struct tc_slab, link);
}

struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf)
{
    struct tc_slab *slab = NULL;
    for (unsigned place = 0; !slab && place < TC_SLAB_BLOCKED; place++)
        slab = first_of(shelf, place);
    return slab;
}

struct tc_slab *tc_shelf_emptiest(const struct tc_shelf *shelf, bool purged_too)
{
    struct tc_slab *slab = first_of(shelf, TC_SLAB_SPARSE);
    if (!slab && purged_too)
        slab = first_of(shelf, TC_SLAB_PURGED_THEN_FREED);
    if (!slab && purged_too)
        slab = first_of(shelf, TC_SLAB_PURGED);
    if (!slab)
        slab = first_of(shelf, TC_SLAB_HALF);
    return slab ? slab : first_of(shelf, TC_SLAB_ROOMY);
}

struct tc_slab *tc_shelf_untrimmed(const struct tc_shelf *shelf)
{
    struct tc_slab *slab = tc_shelf_emptiest(shelf, false);
    if (!slab)
        slab = first_of(shelf, TC_SLAB_PURGED_THEN_FREED);
    if (!slab)
        slab = first_of(shelf, TC_SLAB_CROWDED);
    return slab ? slab : first_of(shelf, TC_SLAB_BLOCKED);
}

void tc_shelf_make_current(struct tc_shelf *shelf, struct tc_slab *slab)
{
    tc_assert(slab->free > 0 && !slab->purged);
    if (shelf->current)
        tc_shelf_refile(shelf, shelf->current);
    tc_shelf_unfile(shelf, slab);
    slab->place = TC_SLAB_CURRENT;
    slab->refile_at = slab->blocks;
    shelf->current = slab;
}
