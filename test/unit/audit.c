/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The audit notices each kind of planted damage. */
#include "arena/audit.h"

#include <signal.h>

#include "unit/suite.h"

static struct tc_span *block_span, *dirty_span;
static struct tc_slab *slab;
static void *blocks[3];

/* A dirty span, a medium block, and a slab whose first block is free. */
static void build_heap(void)
{
    /* Aligned, so that the page map has the same entries for it wherever the mapping lies. */
    dirty_span = tc_span_alloc(tc_spaces, 8 * TC_PAGE, TC_SLAB_UNIT, 0);
    block_span = new_span(8 * TC_PAGE);
    tc_span_set_state(block_span, TC_SPAN_MEDIUM);
    take_blocks(tc_arenas, 0, blocks, 3);
    slab = tc_slab_of(blocks[0]);
    void *first = blocks[0];
    tc_arena_flush(NULL, 0, &first, 1);
    free_span(dirty_span);
    check_heap();
    cr_redirect_stderr();
}

TestSuite(audit, .init = build_heap, .timeout = 120);

static const char *damage_found(void)
{
    struct tc_damage damage = {NULL, NULL};

    tc_spaces_audit(&damage);
    if (!damage.what)
        tc_arenas_audit(&damage);
    return damage.what ? damage.what : "none";
}

static void assert_noticed(void *field, const void *wrong, size_t size, const char *words)
{
    char right[sizeof(void *)];

    memcpy(right, field, size);
    memcpy(field, wrong, size);
    cr_assert(strstr(damage_found(), words), "expected '%s', found '%s'", words, damage_found());
    memcpy(field, right, size);
    cr_assert_str_eq(damage_found(), "none");
}

#define plant(field, wrong, words) \
    assert_noticed(&(field), &(__typeof__(field)){wrong}, sizeof(__typeof__(field)), words)

Test(audit, notices_damage_to_spans)
{
    plant(block_span->size, 9 * TC_PAGE, "overlap");
    plant(block_span->state, TC_SPAN_DIRTY, "state and list");
    plant(dirty_span->free_in, 0, "state and list");
    plant(dirty_span->size, 7 * TC_PAGE, "not registered");
    plant(tc_spaces->dirty_spans.occupied[0], 0, "its bit");
    plant(tc_spaces->used, 0, "counters");
    plant(tc_spaces->dirty, 0, "counters");
    plant(tc_spaces->mapped, 0, "counters");
    plant(tc_spaces->huge_bytes, TC_PAGE, "counters");
}

Test(audit, notices_damage_to_slabs)
{
    plant(*tc_mark_word(blocks[0]), 0, "write after free");
    plant(slab->bitmap[0], 0, "count and its bitmap");
    plant(slab->bitmap[1], 1, "stray bit");
    plant(slab->first_word, 1, "stray bit");
    plant(slab->span, block_span, "lost its span");
    plant(tc_arenas->shelves[0].free, 0, "shelves");
    plant(tc_arenas->shelves[0].current, NULL, "shelves");
    if (tc_slab_map_entry(blocks[0])->slab == slab)
        plant(tc_slab_map_entry(blocks[0])->end, 0, "slab map");
}

Test(audit, notices_damage_to_depots)
{
    struct tc_depot *depot = &tc_arenas->depots[0];

    *depot = (struct tc_depot){.blocks = &blocks[1], .count = 1};
    plant(*tc_mark_word(blocks[1]), 0, "write after free");
    plant(blocks[1], blocks[0], "double free");
    plant(blocks[1], block_span->start, "no slab");
}

Test(audit, aborts_on_a_write_to_a_cached_block, .signal = SIGABRT)
{
    tc_cache_push(tc_start(), 0, blocks[1]);
    *tc_mark_word(blocks[1]) = 0;
    check_heap();
}

Test(audit, aborts_on_a_cache_that_has_lost_count, .signal = SIGABRT)
{
    tc_start()->held++;
    check_heap();
}
