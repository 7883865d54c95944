/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a slab for a shelf: part-used in another arena, recast, or new. */
#include "arena/entries.h"
#include "arena/shelf.h"
#include "span/supply.h"
#include "sys/clock.h"

/* How far a refill goes to find a part-used slab in another arena. */
enum need {
    BEFORE_REUSE,  /* only arenas that nobody is using */
    BEFORE_GROWTH, /* also those with a slab's worth of free blocks */
    OUT_OF_MEMORY, /* any free block */
};

/* A thread that is only between time slices would share cache lines with the taker. */
static bool is_unused(const struct tc_arena *arena, size_t cls, uint64_t now_ms)
{
    return !tc_load(&arena->threads) ||
           (tc_classes[cls].size >= TC_LEAST_UNSHARED_BLOCK && tc_load(&arena->active_ms) < now_ms);
}

/* Takes over a part-used slab. The second lock is only tried, so the order does not matter. */
static bool adopt_slab(struct tc_shelf *shelf, enum need need)
{
    if (tc_load(&tc_arenas_in_use) == 1)
        return false;
    uint64_t now = tc_clock_ms();
    size_t cls = tc_shelf_class(shelf);
    tc_for_each_arena (arena) {
        struct tc_shelf *donor = &arena->shelves[cls];
        bool any = need == OUT_OF_MEMORY || is_unused(arena, cls, now);
        if (donor == shelf || (!any && need == BEFORE_REUSE) ||
            tc_load(&donor->free) <= (any ? 0 : tc_classes[cls].blocks) ||
            !tc_lock_try(&donor->lock, TC_RANK_SHELF))
            continue;
        struct tc_slab *slab = tc_shelf_first(donor);
        if (!slab && any)
            slab = donor->current;
        if (slab) {
            tc_shelf_remove(donor, slab);
            tc_shelf_add(shelf, slab);
            tc_shelf_file(shelf, slab, false);
        }
        tc_shelf_unlock(donor);
        if (slab)
            return true;
    }
    return false;
}

static bool open_slab(struct tc_shelf *shelf, struct tc_span *span)
{
    size_t cls = tc_shelf_class(shelf);
    struct tc_slab *slab =
        tc_arena_take_record(tc_shelf_arena(shelf), tc_slab_record_kind(tc_classes[cls].blocks));
    if (!slab) {
        tc_shelf_unlock(shelf);
        tc_span_free(span);
        tc_shelf_lock(shelf);
        return false;
    }
    tc_store_release(&slab->shelf, shelf->number);
    tc_slab_open(slab, span, cls, shelf->slabs_made++ * TC_MAX_ARENAS * TC_CLASSES + shelf->number);
    tc_shelf_add(shelf, slab);
    tc_shelf_make_current(shelf, slab);
    return true;
}

void tc_arena_adopt_slab(struct tc_arena *arena, struct tc_slab *slab)
{
    struct tc_shelf *shelf = &arena->shelves[tc_slab_class(slab)];
    tc_shelf_lock(shelf);
    /* A forked child may have caught the slab between two stores. */
    tc_store(&slab->free, (uint16_t)(slab->blocks - slab->carved));
    tc_entries_update(slab, slab);
    tc_shelf_add(shelf, slab);
    tc_shelf_file(shelf, slab, false);
    tc_shelf_unlock(shelf);
}

/* NULL if memory has run out. It drops the lock for a while. */
static struct tc_span *any_span(struct tc_shelf *shelf)
{
    const struct tc_class *shape = &tc_classes[tc_shelf_class(shelf)];
    /* A class may never fill its first slab, so nothing is bet on that. */
    size_t block_size = shelf->slabs ? shape->size : 0;
    tc_shelf_unlock(shelf);
    struct tc_span *span =
        tc_span_alloc(tc_shelf_arena(shelf)->space, shape->slab_size, TC_SLAB_UNIT, block_size);
    tc_shelf_lock(shelf);
    return span;
}

bool tc_shelf_restock_with_new(struct tc_shelf *shelf)
{
    struct tc_span *span = any_span(shelf);
    return span && open_slab(shelf, span);
}

TC_SLOW bool tc_shelf_restock(struct tc_shelf *shelf)
{
    struct tc_class shape = tc_classes[tc_shelf_class(shelf)];
    bool recast_first = tc_shelf_prefers_recast(shelf->slabs, shape);
    if (adopt_slab(shelf, BEFORE_REUSE))
        return true;
    struct tc_span *span =
        tc_span_reuse(tc_shelf_arena(shelf)->space, shape.slab_size, TC_SLAB_UNIT);
    if (!span) {
        if (adopt_slab(shelf, BEFORE_GROWTH) || (recast_first && tc_shelf_restock_by_recast(shelf)))
            return true;
        span = any_span(shelf);
    }
    return (span && open_slab(shelf, span)) || adopt_slab(shelf, OUT_OF_MEMORY) ||
           tc_shelf_restock_by_recast(shelf);
}
