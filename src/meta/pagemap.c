/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page map's leaves. */
#include "meta/pagemap.h"

#include "base/shown.h"
#include "meta/records.h"

static struct tc_lock lock;
static struct tc_leaf *lowest_leaf;
static struct tc_leaf *spare_leaves;
TC_SHOW(lowest_leaf);

struct tc_leaf *tc_pagemap_borrow_leaf(void)
{
    tc_lock_acquire(&lock, TC_RANK_PAGEMAP);
    struct tc_leaf *leaf = spare_leaves;
    if (leaf)
        spare_leaves = leaf->next;
    tc_lock_release(&lock, TC_RANK_PAGEMAP);
    return leaf ? leaf : tc_metadata_alloc(sizeof *leaf);
}

void tc_pagemap_settle_leaf(struct tc_leaf *leaf, const char *start)
{
    size_t index = (uintptr_t)start >> (TC_PAGE_SHIFT + TC_LEAF_BITS);
    tc_lock_acquire(&lock, TC_RANK_PAGEMAP);
    struct tc_leaf **bucket = &tc_tables.leaves[index % TC_LEAF_BUCKETS];
    bool needed = start && !tc_pagemap_leaf((uintptr_t)start >> TC_PAGE_SHIFT);
    struct tc_leaf **place = needed ? &lowest_leaf : &spare_leaves;
    while (needed && *place && (*place)->index < index)
        place = &(*place)->next;
    leaf->index = index;
    leaf->same_bucket = *bucket;
    leaf->next = *place;
    tc_store_release(place, leaf); /* a fork may come between any two of these stores */
    if (needed)
        tc_store_release(bucket, leaf);
    tc_lock_release(&lock, TC_RANK_PAGEMAP);
}

bool tc_pagemap_prepare(const char *start, size_t size)
{
    const size_t reach = TC_LEAF_PAGES * TC_PAGE;
    if (((uintptr_t)start + size - 1) >> TC_ADDRESS_BITS)
        return false;
    /* Downwards, so that each new leaf finds its place in the list at once. */
    for (const char *p = start + size; p > start;) {
        p = tc_align_down((char *)p - 1, reach);
        if (tc_pagemap_leaf((uintptr_t)p >> TC_PAGE_SHIFT))
            continue;
        struct tc_leaf *leaf = tc_pagemap_borrow_leaf();
        if (!leaf)
            return false;
        tc_pagemap_settle_leaf(leaf, p < start ? start : p);
    }
    return true;
}

void tc_pagemap_set_range(const char *start, size_t size, struct tc_span *span)
{
    uintptr_t page = (uintptr_t)start >> TC_PAGE_SHIFT;
    uintptr_t end = page + (size >> TC_PAGE_SHIFT);
    tc_assert(tc_is_aligned(start, TC_PAGE) && size % TC_PAGE == 0 && tc_pagemap_leaf(page));
    for (size_t stride = 1; page < end;) {
        struct tc_leaf *leaf = tc_pagemap_leaf(page);
        if (!leaf)
            return;
        size_t wider = stride << TC_LEVEL_BITS;
        uintptr_t stop = tc_min(end, tc_round_up(page, wider));
        if (wider > TC_LEAF_PAGES)
            stop = page + 1; /* the last level goes on from leaf to leaf */
        for (; page < stop; page += stride)
            tc_store(&leaf->spans[page % TC_LEAF_PAGES], span);
        if (wider <= TC_LEAF_PAGES)
            stride = wider;
    }
}

const struct tc_leaf *tc_pagemap_first_leaf(void)
{
    return tc_load_acquire(&lowest_leaf);
}

void tc_pagemap_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_PAGEMAP, step);
}
