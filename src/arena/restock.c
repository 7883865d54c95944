/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a slab for a shelf: part-used in another arena, or new. */
#include "arena/shelf.h"
#include "span/supply.h"
#include "sys/clock.h"

/* Carving touches every block, so classes up to this size touch half their pages or more. */
#define MOST_DENSE_BLOCK (2 * TC_PAGE)

/* From this size, few of a block's cache lines hold part of another block. */
#define LEAST_UNSHARED_BLOCK 1024

/* How far a refill goes to find a part-used slab in another arena. */
enum need {
    BEFORE_REUSE,  /* only arenas that nobody is using */
    BEFORE_GROWTH, /* also those with a slab's worth of free blocks */
    OUT_OF_MEMORY, /* any free block */
};

static size_t free_blocks(const struct tc_arena *arena, size_t cls)
{
    const struct tc_shelf *shelf = &arena->shelves[cls];
    return tc_excess(tc_load(&shelf->slabs) * tc_classes[cls].blocks, tc_load(&shelf->out));
}

/* A thread that is only between time slices would share cache lines with the taker. */
static bool is_unused(const struct tc_arena *arena, size_t cls, uint64_t now_ms)
{
    return !tc_load(&arena->threads) ||
           (tc_classes[cls].size >= LEAST_UNSHARED_BLOCK && tc_load(&arena->active_ms) < now_ms);
}

/* Both locks are held. */
static void move_slab(struct tc_arena *arena, struct tc_arena *donor, struct tc_slab *slab)
{
    size_t cls = tc_slab_class(slab);
    size_t out = (size_t)(tc_classes[cls].blocks - slab->free);
    struct tc_shelf *from = &donor->shelves[cls];
    struct tc_shelf *to = &arena->shelves[cls];
    tc_assert(tc_lock_is_held(&arena->lock) && slab->arena == donor->index);
    tc_shelf_unfile(from, slab);
    tc_lower(&from->slabs, 1);
    tc_lower(&from->out, out);
    tc_lower(&donor->purged_pages, slab->purged_pages);
    tc_store(&slab->arena, arena->index);
    tc_raise(&to->slabs, 1);
    tc_raise(&to->out, out);
    tc_raise(&arena->purged_pages, slab->purged_pages);
    tc_shelf_make_current(arena, to, slab);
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
            free_blocks(donor, cls) <= (any ? 0 : tc_classes[cls].blocks) ||
            !tc_lock_try(&donor->lock, TC_RANK_ARENA))
            continue;
        struct tc_slab *slab = tc_shelf_first(&donor->shelves[cls]);
        if (!slab && any)
            slab = donor->shelves[cls].current;
        if (slab)
            move_slab(arena, donor, slab);
        tc_arena_unlock(donor);
        if (slab)
            return true;
    }
    return false;
}

static bool open_slab(struct tc_arena *arena, size_t cls, struct tc_span *span)
{
    unsigned kind = tc_slab_record_kind(cls);
    if (!tc_stash_reserve(&arena->records[kind], kind, 1)) {
        tc_arena_unlock(arena);
        tc_span_free(span);
        tc_arena_lock(arena);
        return false;
    }
    struct tc_slab *slab = tc_stash_take(&arena->records[kind]);
    tc_store(&slab->arena, arena->index);
    tc_slab_open(slab, span, cls, arena->slabs_made++ * TC_MAX_ARENAS + arena->index);
    tc_raise(&arena->shelves[cls].slabs, 1);
    tc_shelf_make_current(arena, &arena->shelves[cls], slab);
    return true;
}

void tc_arena_adopt_slab(struct tc_arena *arena, struct tc_slab *slab)
{
    size_t cls = tc_slab_class(slab);
    struct tc_shelf *shelf = &arena->shelves[cls];
    tc_arena_lock(arena);
    tc_store(&slab->arena, arena->index);
    slab->free = (uint16_t)(tc_classes[cls].blocks - slab->carved);
    tc_slab_publish_bound(slab);
    tc_raise(&shelf->slabs, 1);
    tc_raise(&shelf->out, slab->carved);
    tc_shelf_file(shelf, slab);
    tc_arena_unlock(arena);
}

static enum tc_use expected_use(const struct tc_shelf *shelf, size_t cls)
{
    if (shelf->slabs < 2)
        return TC_USE_LIGHT;
    return tc_classes[cls].size <= MOST_DENSE_BLOCK ? TC_USE_DENSE : TC_USE_UNKNOWN;
}

TC_SLOW bool tc_shelf_restock(struct tc_arena *arena, size_t cls)
{
    size_t size = tc_classes[cls].slab_size;
    if (adopt_slab(arena, cls, BEFORE_REUSE))
        return true;
    struct tc_span *span = tc_span_reuse(arena->space, size, TC_SLAB_UNIT);
    if (!span) {
        if (adopt_slab(arena, cls, BEFORE_GROWTH))
            return true;
        enum tc_use use = expected_use(&arena->shelves[cls], cls);
        tc_arena_unlock(arena);
        span = tc_span_alloc(arena->space, size, TC_SLAB_UNIT, use);
        tc_arena_lock(arena);
    }
    return (span && open_slab(arena, cls, span)) || adopt_slab(arena, cls, OUT_OF_MEMORY);
}
