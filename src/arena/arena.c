/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Setting arenas up, and spreading threads over them. */
#include "arena/arena.h"

#include "base/shown.h"
#include "span/policy.h"
#include "span/purge.h"
#include "sys/cpus.h"
#include "sys/options.h"

struct tc_arena tc_arenas[TC_MAX_ARENAS];
size_t tc_arenas_in_use;
TC_SHOW(tc_arenas);
TC_SHOW(tc_arenas_in_use);
bool tc_recasting_is_off;

static size_t most_spaces;
/* Guards the setting up of arenas. */
static struct tc_lock setup_lock;

static struct tc_arena *add_arena(void)
{
    size_t index = tc_arenas_in_use;
    struct tc_arena *arena = &tc_arenas[index];
    arena->index = (uint8_t)index;
    arena->space = &tc_spaces[index % most_spaces];
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        arena->shelves[cls].number = (uint16_t)(index * TC_CLASSES + cls);
        for (size_t list = 0; list < TC_SLAB_LISTS; list++)
            CDS_INIT_LIST_HEAD(&arena->shelves[cls].lists[list]);
    }
    tc_store_release(&tc_spaces_in_use, tc_min(index + 1, most_spaces));
    tc_store_release(&tc_arenas_in_use, index + 1);
    return arena;
}

void tc_arenas_init(void)
{
    /* Now, before the program can pin its threads or install a seccomp filter. */
    most_spaces = tc_spaces_for(tc_cpu_count());
    tc_slabs_init();
    add_arena();
}

static size_t arenas_allowed(void)
{
    return tc_min(tc_load(&tc_options.arenas), tc_load_acquire(&tc_arenas_in_use));
}

struct tc_arena *tc_arena_join(void)
{
    tc_lock_acquire(&setup_lock, TC_RANK_ARENAS);
    struct tc_arena *best = tc_arenas;
    for (size_t i = 1; i < arenas_allowed(); i++) {
        if (tc_load(&tc_arenas[i].threads) < tc_load(&best->threads))
            best = &tc_arenas[i];
    }
    if (tc_load(&best->threads) && tc_arenas_in_use < tc_load(&tc_options.arenas))
        best = add_arena();
    tc_atomic_add(&best->threads, 1);
    tc_lock_release(&setup_lock, TC_RANK_ARENAS);
    return best;
}

void tc_arena_leave(struct tc_arena *arena)
{
    tc_atomic_sub(&arena->threads, 1);
}

struct tc_arena *tc_arena_avoid_contention(struct tc_arena *arena)
{
    tc_sharing_count(TC_ARENA_WRITES);
    tc_atomic_add(&arena->contended, 1);
    /* Alone in its arena, it has met a thread that frees its blocks. Moving would not help. */
    if (tc_load(&arena->threads) == 1)
        return arena;
    size_t allowed = arenas_allowed();
    for (size_t step = 1; step < allowed; step++) {
        struct tc_arena *other = &tc_arenas[(arena->index + step) % allowed];
        if (tc_load(&other->threads) <= tc_load(&arena->threads) &&
            !tc_lock_is_held(&other->space->lock)) {
            tc_arena_leave(arena);
            tc_atomic_add(&other->threads, 1);
            return other;
        }
    }
    return arena;
}

size_t tc_bytes_out(void)
{
    return tc_excess(tc_bytes_in_use(), tc_arenas_free_bytes());
}

size_t tc_arenas_free_bytes(void)
{
    size_t free = 0;
    tc_for_each_arena (arena)
        free += tc_load(&arena->free_bytes);
    return free;
}

void tc_arenas_watch_for(size_t headroom)
{
    size_t share = tc_max(headroom / tc_load(&tc_arenas_in_use), TC_REVIEW_STEP);
    tc_for_each_arena (arena)
        tc_store(&arena->review_at, tc_load(&arena->free_bytes) + share);
}

void *tc_arena_take_record(struct tc_arena *arena, unsigned kind)
{
    struct tc_stash *stash = &arena->records[kind];
    tc_lock_acquire(&arena->lock, TC_RANK_ARENA);
    void *record = tc_stash_reserve(stash, kind, 1) ? tc_stash_take(stash) : NULL;
    tc_lock_release(&arena->lock, TC_RANK_ARENA);
    return record;
}

void tc_arena_put_record(struct tc_arena *arena, unsigned kind, void *record)
{
    tc_lock_acquire(&arena->lock, TC_RANK_ARENA);
    tc_stash_put(&arena->records[kind], kind, record);
    tc_lock_release(&arena->lock, TC_RANK_ARENA);
}

static void shelves_lock_step(enum tc_lock_step step)
{
    tc_for_each_arena (arena) {
        tc_for_each_shelf (shelf, arena)
            tc_lock_step(&shelf->lock, TC_RANK_SHELF, step);
        for (size_t index = 0; index < TC_ALL_CLASSES; index++)
            tc_lock_step(&arena->depots[index].lock, TC_RANK_SHELF, step);
    }
}

/* Under the locks, so that whoever sees it knows that no recast is under way. */
void tc_arenas_stop_recasting(void)
{
    tc_lock_step(&setup_lock, TC_RANK_ARENAS, TC_LOCK_ALL);
    shelves_lock_step(TC_LOCK_ALL);
    tc_store_release(&tc_recasting_is_off, true);
    shelves_lock_step(TC_UNLOCK_ALL);
    tc_lock_step(&setup_lock, TC_RANK_ARENAS, TC_UNLOCK_ALL);
}

void tc_arenas_lock_step(enum tc_lock_step step)
{
    /* While it is held no arena is added, so those that were locked are those that are unlocked. */
    if (step != TC_UNLOCK_ALL)
        tc_lock_step(&setup_lock, TC_RANK_ARENAS, step);
    shelves_lock_step(step);
    tc_for_each_arena (arena)
        tc_lock_step(&arena->lock, TC_RANK_ARENA, step);
    tc_for_each_space (space)
        tc_lock_step(&space->lock, TC_RANK_SPACE, step);
    tc_pagemap_lock_step(step);
    tc_records_lock_step(step);
    if (step == TC_UNLOCK_ALL)
        tc_lock_step(&setup_lock, TC_RANK_ARENAS, step);
}
