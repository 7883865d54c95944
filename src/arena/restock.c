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
static bool adopt_slab(struct tc_arena *arena, size_t cls, enum need need)
{
    if (tc_load(&tc_arenas_in_use) == 1)
        return false;
    uint64_t now = tc_clock_ms();
    tc_for_each_arena (donor) {
        bool any = need == OUT_OF_MEMORY || is_unused(donor, cls, now);
        if (donor == arena || (!any && need == BEFORE_REUSE) ||
            tc_load(&donor->shelves[cls].free) <= (any ? 0 : tc_classes[cls].blocks) ||
            !tc_lock_try(&donor->lock, TC_RANK_ARENA))
            continue;
        struct tc_slab *slab = tc_shelf_first(&donor->shelves[cls]);
        if (!slab && any)
            slab = donor->shelves[cls].current;
        if (slab) {
            tc_shelf_remove(donor, slab);
            tc_shelf_add(arena, slab);
            tc_shelf_refile(arena, slab);
        }
        tc_arena_unlock(donor);
        if (slab)
            return true;
    }
    return false;
}

static bool open_slab(struct tc_arena *arena, size_t cls, struct tc_span *span)
{
    unsigned kind = tc_slab_record_kind(tc_classes[cls].blocks);
    if (!tc_stash_reserve(&arena->records[kind], kind, 1)) {
        tc_arena_unlock(arena);
        tc_span_free(span);
        tc_arena_lock(arena);
        return false;
    }
    struct tc_slab *slab = tc_stash_take(&arena->records[kind]);
    tc_store(&slab->arena, arena->index);
    tc_slab_open(slab, span, cls, arena->slabs_made++ * TC_MAX_ARENAS + arena->index);
    tc_shelf_add(arena, slab);
    tc_shelf_make_current(arena, slab);
    return true;
}

void tc_arena_adopt_slab(struct tc_arena *arena, struct tc_slab *slab)
{
    tc_arena_lock(arena);
    /* A forked child may have caught the slab between two stores. */
    tc_store(&slab->free, (uint16_t)(slab->blocks - slab->carved));
    tc_entries_update(slab, slab);
    tc_shelf_add(arena, slab);
    tc_shelf_refile(arena, slab);
    tc_arena_unlock(arena);
}

/* NULL if memory has run out. It drops the lock for a while. */
static struct tc_span *any_span(struct tc_arena *arena, size_t cls)
{
    /* A class may never fill its first slab, so nothing is bet on that. */
    size_t block_size = arena->shelves[cls].slabs ? tc_classes[cls].size : 0;
    tc_arena_unlock(arena);
    struct tc_span *span =
        tc_span_alloc(arena->space, tc_classes[cls].slab_size, TC_SLAB_UNIT, block_size);
    tc_arena_lock(arena);
    return span;
}

bool tc_shelf_restock_with_new(struct tc_arena *arena, size_t cls)
{
    struct tc_span *span = any_span(arena, cls);
    return span && open_slab(arena, cls, span);
}

TC_SLOW bool tc_shelf_restock(struct tc_arena *arena, size_t cls)
{
    size_t size = tc_classes[cls].slab_size;
    if (adopt_slab(arena, cls, BEFORE_REUSE))
        return true;
    struct tc_span *span = tc_span_reuse(arena->space, size, TC_SLAB_UNIT);
    if (!span) {
        if (adopt_slab(arena, cls, BEFORE_GROWTH) || tc_shelf_restock_by_recast(arena, cls))
            return true;
        span = any_span(arena, cls);
    }
    return (span && open_slab(arena, cls, span)) || adopt_slab(arena, cls, OUT_OF_MEMORY);
}
