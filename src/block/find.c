/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling the kinds of block apart. */
#include "block/find.h"

#include "debug/ledger.h"
#include "sample/pool.h"
#include "sys/memory.h"
#include "user/slab.h"

/* Its size is what it would have had unsampled: a program that saw more would behave otherwise. */
static void describe_sampled(struct tc_block *block, const struct tc_sample *sample)
{
    block->kind = TC_SAMPLED;
    if (sample->small_size)
        block->size = sample->small_size;
}

/* Turns the heap's description of the block around `p` into that of its kind. */
TC_INLINE void identify(const void *p, struct tc_block *block)
{
    struct tc_block debug;
    const struct tc_member *member = block->span ? tc_span_member(block->span) : NULL;
    if (tc_unlikely(member)) {
        if (tc_member_is_slab(member))
            tc_user_slab_locate(tc_member_slab(member), p, block);
        else if (tc_load(&member->kind) == TC_SAMPLED)
            describe_sampled(block, &member->sample);
    } else if (block->span && tc_load_acquire(&block->span->kind) == TC_SAMPLED) {
        describe_sampled(block, &block->span->sample);
    } else if (tc_debug_blocks_exist() && tc_ledger_find(block->base, &debug)) {
        *block = debug;
    }
}

void tc_block_locate(const void *p, struct tc_block *block)
{
    if (tc_guard_pool_holds(p)) {
        tc_guard_pool_locate(p, block);
    } else {
        tc_heap_locate(p, block);
        identify(p, block);
    }
}

/* The program may have protected a live block of whole pages. */
static bool may_have_mark(const struct tc_block *block)
{
    const char *upper_half = (const char *)tc_mark_word(block->base) + sizeof(uint32_t);
    return block->room < tc_page_size || !tc_is_aligned(block->base, tc_page_size) ||
           tc_memory_peek(upper_half);
}

/*
 * Only its mark shows that a small ordinary block is in a cache. Unless the program has
 * `passed` this very block to us, another thread may be writing to the word.
 */
__attribute__((no_sanitize("thread"))) static void read_mark(struct tc_block *block, bool passed)
{
    if (block->kind == TC_ORDINARY && block->state == TC_BLOCK_LIVE && tc_block_is_small(block) &&
        (passed || may_have_mark(block)) &&
        *tc_mark_word(block->base) == tc_mark_for(block->base, block->key))
        block->state = TC_BLOCK_FREED;
}

/* The ledger remembers a debug block that has gone, until its place is used again. */
static TC_COLD void recall_debug_block(const char *p, struct tc_block *block)
{
    struct tc_block gone;
    char *base = tc_block_exists(block) ? block->base : (char *)p - TC_ALIGNMENT;
    if (block->kind == TC_ORDINARY && tc_ledger_recall(base, &gone) && gone.start == p)
        *block = gone;
}

void tc_block_find(const void *p, struct tc_block *block)
{
    /* Most debug blocks have the shortest front zone, and their records are enough. */
    if (tc_debug_blocks_exist()) {
        char *base = (char *)p - TC_ALIGNMENT;
        __builtin_prefetch(base, 1); /* while the record comes; it cannot fault */
        __builtin_prefetch(base + TC_CACHE_LINE, 1);
        if (tc_ledger_find(base, block) && block->start == p)
            return;
    }
    tc_block_locate(p, block);
    read_mark(block, p == block->start);
    if (tc_unlikely(block->state != TC_BLOCK_LIVE))
        recall_debug_block(p, block);
    /* A freed span may have been a user heap's slab, with a block at `p`. */
    if (tc_user_heaps_exist() && block->kind == TC_ORDINARY && block->state == TC_BLOCK_FREED &&
        block->span && p != block->start && tc_is_aligned(p, TC_ALIGNMENT))
        *block = (struct tc_block){.state = TC_BLOCK_RELEASED, .cls = TC_NO_CLASS};
}

struct walk {
    unsigned kinds;
    tc_block_visitor *visit;
    void *context;
};

/* Visits the guarded blocks, unless that has been done or is not wanted. */
static void visit_pool(struct walk *walk)
{
    if (walk->kinds & TC_KIND(TC_GUARDED))
        tc_guard_pool_walk(walk->visit, walk->context);
    walk->kinds &= ~TC_KIND(TC_GUARDED);
}

/* The pool is one range of addresses, so its turn comes before the first block above it. */
static void visit_in_order(struct tc_block *block, void *context)
{
    struct walk *walk = context;
    if (tc_guard_pool_exists() && block->start > tc_guard_pool.start)
        visit_pool(walk);
    walk->visit(block, walk->context);
}

static void visit_user_slab(const struct tc_user_slab *slab, struct walk *walk)
{
    struct tc_block block;
    tc_for_each_user_block (run, slab) {
        tc_user_slab_locate(slab, slab->member.start + run.start * TC_ALIGNMENT, &block);
        visit_in_order(&block, walk);
    }
}

static void visit_if_wanted(struct tc_block *block, void *context)
{
    struct walk *walk = context;
    const struct tc_user_slab *slab =
        block->span ? tc_member_slab(tc_span_member(block->span)) : NULL;
    if (tc_unlikely(slab)) {
        if (walk->kinds & TC_KIND(TC_IN_HEAP))
            visit_user_slab(slab, walk);
        return;
    }
    identify(block->start, block);
    read_mark(block, false);
    if (walk->kinds & TC_KIND(block->kind) &&
        (block->state == TC_BLOCK_LIVE || block->kind == TC_DEBUG))
        visit_in_order(block, walk);
}

void tc_blocks_walk(unsigned kinds, tc_block_visitor *visit, void *context)
{
    struct walk walk = {kinds, visit, context};
    tc_assert(tc_holds_every_lock);
    if (kinds & (TC_KIND(TC_ORDINARY) | TC_KIND(TC_SAMPLED) | TC_KIND(TC_IN_HEAP)))
        tc_heap_walk(visit_if_wanted, &walk);
    else if (kinds & TC_KIND(TC_DEBUG))
        tc_ledger_walk(visit_in_order, &walk);
    visit_pool(&walk);
}
