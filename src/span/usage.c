/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looking for data in samples. */
#include "span/usage.h"

#include "meta/tables.h"
#include "span/regions.h"
#include "span/stagger.h"
#include "sys/options.h"

/* A program may write only the first word of each page of its block, staggered or not. */
static bool page_holds_data(const char *page, size_t stagger)
{
    /* An odd number of words, so that they fall on different fields of a structure. */
    const size_t stride = (TC_PAGE / TC_WORDS_TRIED / sizeof(uint32_t) - 1) * sizeof(uint32_t);
    bool found = tc_memory_peek(page);
    for (size_t word = 0; !found && word < TC_WORDS_TRIED - 1; word++)
        found = tc_memory_peek(page + (stagger + word * stride) % TC_PAGE);
    return found;
}

/* All pages but one must hold data. The last come first, as the likeliest to be unused. */
static bool looks_filled(struct tc_fresh_range sample)
{
    bool is_slab = sample.block_size <= TC_SMALL_MAX;
    size_t empty = 0;
    for (size_t part = TC_PAGES_TRIED; part-- && empty <= 1;) {
        size_t chance = tc_scramble((uintptr_t)sample.start + part) % sample.size;
        const char *word = sample.start + (part * sample.size + chance) / TC_PAGES_TRIED;
        size_t offset = (size_t)(word - sample.span_start);
        word -= (is_slab ? offset % sample.block_size : offset) % TC_PAGE;
        empty += !page_holds_data(word, tc_stagger_at(sample.span_start));
    }
    return empty <= 1;
}

bool tc_range_looks_filled(const char *start, size_t size)
{
    return looks_filled((struct tc_fresh_range){start, start, size, SIZE_MAX});
}

static struct tc_size_group *group_of(struct tc_usage *usage, size_t block_size)
{
    size_t group =
        block_size <= TC_PAGE ? 0 : (tc_highest_bit(block_size - 1) - TC_PAGE_SHIFT) / 2 + 1;
    return &usage->groups[tc_min(group, TC_SIZE_GROUPS - 1)];
}

/* Reading an empty sample costs page faults, so a long run of them is mostly passed over. */
static bool passes_over(struct tc_size_group *group)
{
    size_t empty_run = tc_load(&group->empty_run);
    bool passes = empty_run >= TC_LONG_EMPTY_RUN && empty_run % TC_LONG_EMPTY_RUN &&
                  !tc_load(&group->sample.size);
    if (passes)
        tc_store(&group->empty_run, empty_run + 1);
    return passes;
}

void tc_usage_note(struct tc_usage *usage, struct tc_fresh_range range)
{
    size_t block_size = range.block_size;
    struct tc_size_group *group = group_of(usage, block_size);
    if (passes_over(group))
        return;
    size_t *bytes = block_size <= TC_PAGE ? &group->filled : &group->unchecked;
    tc_store(bytes, tc_load(bytes) + range.size);
    /* The first range has had the most time to be filled. A block's rounding and a slab's later
     * blocks may never be. */
    if (block_size > TC_PAGE && !tc_load(&group->sample.size)) {
        size_t reached = tc_max(range.size / block_size / 2, 1) * block_size;
        reached = tc_excess(reached, (size_t)(range.start - range.span_start));
        tc_store(&group->sample.span_start, range.span_start);
        tc_store(&group->sample.start, range.start);
        tc_store(&group->sample.block_size, block_size);
        tc_store(&group->sample.size, tc_min(tc_min(reached, range.size), TC_MOST_SAMPLED));
    }
}

/* Its size is zero if there is none. */
static struct tc_fresh_range sample_of(const struct tc_size_group *group)
{
    struct tc_fresh_range sample = {tc_load(&group->sample.span_start),
                                    tc_load(&group->sample.start), tc_load(&group->sample.size),
                                    tc_load(&group->sample.block_size)};
    return sample.block_size ? sample : (struct tc_fresh_range){0};
}

static void judge_sample(struct tc_size_group *group, size_t least_unchecked)
{
    size_t unchecked = tc_load(&group->unchecked);
    struct tc_fresh_range sample = sample_of(group);
    if (unchecked < least_unchecked || !sample.size)
        return;
    bool filled = looks_filled(sample);
    tc_store(&group->filled, filled ? tc_load(&group->filled) + unchecked : 0);
    tc_store(&group->empty_run, filled ? 0 : tc_load(&group->empty_run) + 1);
    tc_store(&group->unchecked, 0);
    tc_store(&group->sample.size, 0);
}

static bool is_sampled(const struct tc_size_group *group, const char *start, size_t size)
{
    uintptr_t sample = (uintptr_t)tc_load(&group->sample.start);
    return sample < (uintptr_t)start + size &&
           (uintptr_t)start < sample + tc_load(&group->sample.size);
}

void tc_usage_before_loss(struct tc_usage *usage, const char *start, size_t size)
{
    for (size_t i = 0; i < TC_SIZE_GROUPS; i++) {
        if (is_sampled(&usage->groups[i], start, size))
            judge_sample(&usage->groups[i], 0);
    }
}

void tc_usage_note_shrink(struct tc_usage *usage, const char *end, size_t lost)
{
    for (size_t i = 0; i < TC_SIZE_GROUPS; i++) {
        struct tc_fresh_range *sample = &usage->groups[i].sample;
        if (is_sampled(&usage->groups[i], end, lost))
            tc_store(&sample->size, tc_excess((uintptr_t)end, (uintptr_t)tc_load(&sample->start)));
    }
}

size_t tc_usage_filled(struct tc_usage *usage, size_t block_size)
{
    struct tc_size_group *group = group_of(usage, block_size);
    judge_sample(group, TC_SAMPLE_EVERY);
    return tc_load(&group->filled);
}

bool tc_usage_is_first(struct tc_usage *usage, const char *start, size_t block_size)
{
    const struct tc_size_group *group = group_of(usage, block_size);
    return !tc_load(&group->filled) && !tc_load(&group->empty_run) && is_sampled(group, start, 1);
}

/* It gives no verdict, since the program may be about to fill the sample. */
static size_t filled_so_far(const struct tc_size_group *group)
{
    struct tc_fresh_range sample = sample_of(group);
    return tc_load(&group->filled) +
           (sample.size && looks_filled(sample) ? tc_load(&group->unchecked) : 0);
}

size_t tc_usage_filled_nearby(struct tc_usage *usage, size_t block_size)
{
    return tc_max(filled_so_far(group_of(usage, block_size / 4)),
                  filled_so_far(group_of(usage, block_size * 4)));
}

size_t tc_usage_stake(struct tc_usage *usage, size_t block_size, size_t used)
{
    /* Debug mode fills small blocks itself, and its quarantine will use the rest of a huge page. */
    if (tc_load(&tc_options.strategy) == TC_SPEED ||
        (tc_load(&tc_options.debug) && block_size <= TC_SMALL_MAX))
        return used + block_size >= TC_REGION ? SIZE_MAX : 0;
    return tc_usage_filled(usage, block_size);
}
