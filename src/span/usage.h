/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whether the program fills the blocks that a space gives it. Huge pages, prefaulting and calloc's
 * clearing are bets that it will; they are several times cheaper than page faults if it does.
 *
 * Blocks of up to a page fill their slabs. Of larger ones, a sample is remembered for each range
 * of sizes, and a few of its words are read when the next block is asked for. No lock guards these
 * figures: a lost update only shifts a guess.
 */
#ifndef TC_SPAN_USAGE_H
#define TC_SPAN_USAGE_H

#include "base/compiler.h"

/* Up to a page, then each four times as large as the one before. */
#define TC_SIZE_GROUPS 10

/* A range of zeroes that went to a large block, or to a slab of blocks. */
struct tc_fresh_range {
    const char *span_start, *start;
    size_t size, block_size;
};

struct tc_usage {
    struct tc_size_group {
        size_t filled;    /* bytes, since a sample was last found with an empty page */
        size_t unchecked; /* bytes that the sample stands for */
        size_t empty_run; /* samples that were found empty or passed over, in a row */
        struct tc_fresh_range sample;
    } groups[TC_SIZE_GROUPS];
};

/* Records that such a range has been given out. */
void tc_usage_note(struct tc_usage *usage, struct tc_fresh_range range);

/* What a block gives back by shrinking to `end` was not wasted, so it leaves the samples. */
void tc_usage_note_shrink(struct tc_usage *usage, const char *end, size_t lost);

/* Looks at any sample in a range whose contents are about to go. */
void tc_usage_before_loss(struct tc_usage *usage, const char *start, size_t size);

/* Looks at the sample if that is due. */
size_t tc_usage_filled(struct tc_usage *usage, size_t block_size);

/* Whether a block is the first in its range of sizes, so that there is no evidence either way. */
bool tc_usage_is_first(struct tc_usage *usage, const char *start, size_t block_size);

/* The bytes that have been filled in the next range of sizes, above or below. */
size_t tc_usage_filled_nearby(struct tc_usage *usage, size_t block_size);

/* The bytes that may be bet on such blocks: as many as have been filled. That is in a space with
 * `used` bytes in use. */
size_t tc_usage_stake(struct tc_usage *usage, size_t block_size, size_t used);

/* Whether nearly all the pages that it tries, all over a range, hold data. */
bool tc_range_looks_filled(const char *start, size_t size);

#endif
