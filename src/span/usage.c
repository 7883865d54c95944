/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looking for data in samples. */
#include "span/usage.h"

#include "meta/tables.h"
#include "span/policy.h"
#include "span/stagger.h"
#include "sys/options.h"

/*
 * More looks are surer, and each word is a system call. Faulting in 1 MiB costs fifty times more.
 */
#define LOOK_EVERY TC_MIB
#define WORDS_TRIED 4
/* One of these may be empty, which is as much as a bet may lose. */
#define PAGES_TRIED TC_BET_SHARE

/* A program may write only the first word of each page of its block, staggered or not. */
static bool page_holds_data(const char *page, size_t stagger)
{
    /* An odd number of words, so that they fall on different fields of a structure. */
    const size_t stride = (TC_PAGE / WORDS_TRIED / sizeof(uint32_t) - 1) * sizeof(uint32_t);
    bool found = tc_memory_peek(page);
    for (size_t word = 0; !found && word < WORDS_TRIED - 1; word++)
        found = tc_memory_peek(page + (stagger + word * stride) % TC_PAGE);
    return found;
}

/* From the end, which a program is the likeliest to leave unused. */
bool tc_range_looks_filled(const char *start, size_t size)
{
    size_t pages = size / TC_PAGE;
    size_t empty = 0;
    for (size_t part = PAGES_TRIED; part-- && empty <= 1;) {
        size_t page = (part * pages + tc_scramble((uintptr_t)start + part) % pages) / PAGES_TRIED;
        empty += !page_holds_data(start + page * TC_PAGE, tc_stagger_at(start));
    }
    return empty <= 1;
}

static struct tc_size_group *group_of(struct tc_usage *usage, size_t block_size)
{
    size_t group =
        block_size <= TC_PAGE ? 0 : (tc_highest_bit(block_size - 1) - TC_PAGE_SHIFT) / 2 + 1;
    return &usage->groups[tc_min(group, TC_SIZE_GROUPS - 1)];
}

void tc_usage_note(struct tc_usage *usage, size_t block_size, const char *start, size_t size)
{
    struct tc_size_group *group = group_of(usage, block_size);
    size_t *bytes = block_size <= TC_PAGE ? &group->filled : &group->unchecked;
    tc_store(bytes, tc_load(bytes) + size);
    /*
     * An early sample has had time to be filled. A block's rounding, and a slab's tail, never is.
     */
    if (block_size > TC_PAGE && !tc_load(&group->sample_size)) {
        tc_store(&group->sample, start);
        tc_store(&group->sample_size, tc_max(size / block_size / 2, 1) * tc_min(block_size, size));
    }
}

static void look(struct tc_size_group *group, size_t least_unchecked)
{
    size_t unchecked = tc_load(&group->unchecked);
    size_t sample_size = tc_load(&group->sample_size);
    if (unchecked < least_unchecked || sample_size < TC_PAGE)
        return;
    bool filled = tc_range_looks_filled(tc_load(&group->sample), sample_size);
    tc_store(&group->filled, filled ? tc_load(&group->filled) + unchecked : 0);
    tc_store(&group->unchecked, 0);
    tc_store(&group->sample_size, 0);
}

void tc_usage_before_loss(struct tc_usage *usage, const char *start, size_t size)
{
    for (struct tc_size_group *group = usage->groups; group < usage->groups + TC_SIZE_GROUPS;
         group++) {
        uintptr_t sample = (uintptr_t)tc_load(&group->sample);
        if (sample < (uintptr_t)start + size &&
            (uintptr_t)start < sample + tc_load(&group->sample_size))
            look(group, 0);
    }
}

size_t tc_usage_filled(struct tc_usage *usage, size_t block_size)
{
    struct tc_size_group *group = group_of(usage, block_size);
    look(group, LOOK_EVERY);
    return tc_load(&group->filled);
}

size_t tc_usage_stake(struct tc_usage *usage, size_t block_size, size_t used)
{
    /* Debug mode fills small blocks itself, and its quarantine will use the rest of a huge page. */
    if (tc_load(&tc_options.strategy) == TC_SPEED ||
        (tc_load(&tc_options.debug) && block_size <= TC_SMALL_MAX))
        return used + block_size >= TC_REGION ? SIZE_MAX : 0;
    size_t similar = tc_usage_filled(usage, block_size);
    size_t known = 0;
    for (size_t group = 0; similar && group < TC_SIZE_GROUPS; group++) {
        look(&usage->groups[group], LOOK_EVERY);
        known += tc_load(&usage->groups[group].filled);
    }
    return tc_stake(similar, known, used);
}
