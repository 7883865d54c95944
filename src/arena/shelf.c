/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shelf's lists and counts. */
#include "arena/shelf.h"

#include "arena/recast.h"

void tc_shelf_add(struct tc_arena *arena, struct tc_slab *slab)
{
    tc_store(&slab->arena, arena->index);
    struct tc_shelf *shelf = tc_shelf_of(arena, slab);
    tc_assert(slab->place == TC_SLAB_FULL);
    tc_raise(&shelf->slabs, 1);
    tc_raise(&shelf->free, slab->free);
    tc_raise(&arena->slab_bytes, slab->span->size);
    tc_raise(&arena->bytes_out, tc_slab_bytes_out(slab));
}

void tc_shelf_remove(struct tc_arena *arena, struct tc_slab *slab)
{
    struct tc_shelf *shelf = tc_shelf_of(arena, slab);
    tc_shelf_unfile(arena, slab);
    tc_lower(&shelf->slabs, 1);
    tc_shelf_lower_free(shelf, slab->free);
    /* This is no sign that the class is using its blocks up. */
    tc_store(&shelf->free_at_growth, tc_excess(tc_load(&shelf->free_at_growth), slab->free));
    tc_lower(&arena->slab_bytes, slab->span->size);
    tc_lower(&arena->bytes_out, tc_slab_bytes_out(slab));
}

void tc_shelf_close(struct tc_arena *arena, struct tc_slab *slab)
{
    unsigned kind = tc_slab_record_kind(slab->blocks);
    tc_shelf_remove(arena, slab);
    tc_slab_close(slab);
    tc_stash_put(&arena->records[kind], kind, slab);
}

void tc_shelf_unfile(struct tc_arena *arena, struct tc_slab *slab)
{
    struct tc_shelf *shelf = tc_shelf_of(arena, slab);
    tc_assert((slab->place == TC_SLAB_CURRENT) == (shelf->current == slab));
    if (slab->place < TC_SLAB_LISTS)
        cds_list_del(&slab->link);
    else if (slab->place == TC_SLAB_CURRENT)
        shelf->current = NULL;
    slab->place = TC_SLAB_FULL;
    slab->refile_at = (uint16_t)(slab->free + 1);
}

/* First in, first out: the longer a slab waits, the more free blocks it has gathered. */
static void file(struct tc_arena *arena, struct tc_slab *slab, enum tc_slab_place place,
                 size_t until)
{
    uint64_t bit = (uint64_t)1 << tc_slab_class(slab);
    tc_shelf_unfile(arena, slab);
    slab->place = (uint8_t)place;
    slab->refile_at = (uint16_t)until;
    if (place == TC_SLAB_FULL)
        return;
    cds_list_add_tail(&slab->link, &tc_shelf_of(arena, slab)->lists[place]);
    bool roomy = place != TC_SLAB_CROWDED && place != TC_SLAB_TRIMMED && place != TC_SLAB_ASIDE;
    if (roomy && !(arena->roomy_shelves & bit))
        tc_store(&arena->roomy_shelves, arena->roomy_shelves | bit);
}

void tc_shelf_refile(struct tc_arena *arena, struct tc_slab *slab)
{
    size_t until;
    enum tc_slab_place place = tc_slab_place_for(slab->free, slab->blocks, &until);
    file(arena, slab, place == TC_SLAB_FULL && slab->survivors ? TC_SLAB_ASIDE : place, until);
}

void tc_shelf_note_free(struct tc_arena *arena, struct tc_slab *slab)
{
    if (slab->place == TC_SLAB_RESTING && slab->refile_at) {
        size_t free_at_purge = slab->refile_at - 1u;
        size_t out_at_purge = tc_slab_blocks_out(slab) + slab->free - free_at_purge;
        size_t until = free_at_purge + tc_max(out_at_purge / TC_REST_SHARE, 1);
        if (slab->free < until) {
            file(arena, slab, TC_SLAB_STIRRED, until);
            return;
        }
    }
    tc_shelf_refile(arena, slab);
}

void tc_shelf_set_aside(struct tc_arena *arena, struct tc_slab *slab)
{
    file(arena, slab, slab->survivors ? TC_SLAB_ASIDE : TC_SLAB_FULL, slab->free + 1u);
}

void tc_shelf_rest(struct tc_arena *arena, struct tc_slab *slab)
{
    enum tc_slab_place place = TC_SLAB_RESTING;
    if (!slab->free || slab->place == TC_SLAB_ASIDE)
        place = TC_SLAB_FULL;
    else if (slab->place == TC_SLAB_CROWDED && !slab->purged)
        place = TC_SLAB_TRIMMED;
    file(arena, slab, place, slab->free + 1u);
}

static struct tc_slab *first_of(const struct tc_shelf *shelf, enum tc_slab_place place)
{
    const struct cds_list_head *list = &shelf->lists[place];
    return list->next == list ? NULL : cds_list_entry(list->next, struct tc_slab, link);
}

struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf)
{
    struct tc_slab *slab = NULL;
    for (unsigned place = 0; !slab && place < TC_SLAB_ASIDE; place++)
        slab = first_of(shelf, place);
    return slab;
}

struct tc_slab *tc_shelf_emptiest(const struct tc_shelf *shelf, bool resting_too)
{
    struct tc_slab *slab = first_of(shelf, TC_SLAB_SPARSE);
    if (!slab && resting_too)
        slab = first_of(shelf, TC_SLAB_STIRRED);
    if (!slab && resting_too)
        slab = first_of(shelf, TC_SLAB_RESTING);
    if (!slab)
        slab = first_of(shelf, TC_SLAB_HALF);
    return slab ? slab : first_of(shelf, TC_SLAB_ROOMY);
}

struct tc_slab *tc_shelf_untrimmed(const struct tc_shelf *shelf)
{
    struct tc_slab *slab = tc_shelf_emptiest(shelf, false);
    if (!slab)
        slab = first_of(shelf, TC_SLAB_STIRRED);
    if (!slab)
        slab = first_of(shelf, TC_SLAB_CROWDED);
    return slab ? slab : first_of(shelf, TC_SLAB_ASIDE);
}

void tc_shelf_make_current(struct tc_arena *arena, struct tc_slab *slab)
{
    struct tc_shelf *shelf = tc_shelf_of(arena, slab);
    tc_assert(slab->free > 0 && !slab->purged);
    if (shelf->current)
        tc_shelf_refile(arena, shelf->current);
    tc_shelf_unfile(arena, slab);
    slab->place = TC_SLAB_CURRENT;
    slab->refile_at = slab->blocks;
    shelf->current = slab;
}
