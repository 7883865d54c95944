/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replacing the slab map with a larger one. */
#include "arena/entries.h"

#include <sched.h>

#include "block/find.h"
#include "heap/fast.h"
#include "heap/upkeep.h"
#include "unit/suite.h"

HEAP_SUITE(entries);

enum { BLOCKS = 3000, THREADS = 3 };

static void enlarge_map(void)
{
    struct tc_slab_map map = tc_entries_larger_map();

    assert_true(map.entries && map.mask > tc_slab_map.mask);
    tc_arenas_lock_step(TC_LOCK_ALL);
    tc_entries_move_to(map);
    tc_arenas_lock_step(TC_UNLOCK_ALL);
    assert_true(tc_slab_map.entries == map.entries && tc_slab_map.mask == map.mask);
}

static void allocate_all(void **blocks, uint64_t *random)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        assert_true(blocks[i] = ALLOC(malloc)(random_size(random, 4, 12)));
        stamp(blocks[i], 16, (uintptr_t)&blocks[i]);
    }
}

static void free_all(void **blocks)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        assert_true(has_stamp(blocks[i], 16, 16, (uintptr_t)&blocks[i]));
        ALLOC(free)(blocks[i]);
    }
}

static bool is_live(void *p)
{
    struct tc_block block;

    tc_block_find(p, &block);
    return block.state == TC_BLOCK_LIVE;
}

Test(entries, a_larger_map_knows_the_same_blocks)
{
    static void *blocks[BLOCKS];
    uint64_t random = 1;

    allocate_all(blocks, &random);
    for (size_t i = 0; i < BLOCKS; i += 2)
        ALLOC(free)(blocks[i]);
    purge_slabs();
    enlarge_map();
    check_heap();
    for (size_t i = 0; i < BLOCKS; i++) {
        const struct tc_slab_entry *entry = tc_slab_map_entry(blocks[i]);
        bool fast = i % 2 && !tc_slab_needs_slow_free(tc_slab_of(blocks[i])) &&
                    !tc_slab_map_is_reserved(&tc_slab_map, entry);
        assert_equal(is_live(blocks[i]), i % 2);
        assert_equal(tc_fast_is_live(entry, blocks[i]), fast);
        if (i % 2)
            ALLOC(free)(blocks[i]);
    }
    assert_equal(bytes_in_use(), 0);
}

Test(entries, a_free_may_have_read_the_old_table_or_the_old_mask)
{
    static void *blocks[BLOCKS];
    static struct tc_slab_entry read_before[BLOCKS];
    uint64_t random = 2;

    allocate_all(blocks, &random);
    struct tc_slab_map half_seen = tc_slab_map;
    for (size_t i = 0; i < BLOCKS; i++)
        read_before[i] = *tc_slab_map_entry(blocks[i]);
    enlarge_map();
    half_seen.entries = tc_slab_map.entries;
    size_t pushed = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        const struct tc_slab_entry *entry =
            i % 2 ? tc_slab_map_entry_in(&half_seen, blocks[i]) : &read_before[i];
        if (tc_fast_is_block(entry, blocks[i]) && tc_fast_push(entry, blocks[i]))
            pushed++;
        else
            ALLOC(free)(blocks[i]);
        assert_true(!is_live(blocks[i]));
    }
    assert_true(pushed > 0 && bytes_in_use() == 0);
}

static void assert_maps_agree(void **blocks)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        const struct tc_slab_entry *first = tc_first_map_entry(blocks[i]);
        bool listed = tc_entry_covers(first, blocks[i]);
        assert_true(listed || first->slab || first < tc_first_map_entry((void *)TC_SLAB_MAX));
        assert_equal(tc_fast_is_block(first, blocks[i]),
                     listed && !tc_slab_needs_slow_free(tc_slab_of(blocks[i])));
    }
}

Test(entries, the_first_map_stays_up_to_date_beside_a_larger_one)
{
    static void *older[BLOCKS], *newer[BLOCKS];
    uint64_t random = 3;

    allocate_all(older, &random);
    enlarge_map();
    allocate_all(newer, &random);
    assert_maps_agree(older);
    assert_maps_agree(newer);
    free_all(older);
    ALLOC(malloc_trim)(0);
    assert_maps_agree(newer);
    for (size_t i = 0; i < BLOCKS; i++) {
        if (!tc_slab_of(older[i]))
            assert_true(!tc_fast_is_block(tc_first_map_entry(older[i]), older[i]));
    }
}

static size_t rounds;
static bool finished;

static void *churn(void *index)
{
    static void *blocks[THREADS][BLOCKS];
    uint64_t random = (size_t)index;

    while (!tc_load(&finished)) {
        allocate_all(blocks[(size_t)index], &random);
        tc_atomic_add(&rounds, 1);
        free_all(blocks[(size_t)index]);
    }
    return NULL;
}

static void await_rounds(void)
{
    for (size_t goal = tc_load(&rounds) + 2 * THREADS; tc_load(&rounds) < goal;)
        sched_yield();
}

Test(entries, threads_allocate_and_free_throughout_a_move)
{
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(churn, (void *)i);
    for (int move = 0; move < 2; move++) {
        await_rounds();
        enlarge_map();
    }
    await_rounds();
    tc_store(&finished, true);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    assert_equal(bytes_in_use(), 0);
}
