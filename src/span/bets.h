/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Asking for huge pages, and prefaulting, as far as span/usage.h allows.
 *
 * A range is *invited* to huge pages, which the program's first touch then brings. An invitation
 * splits a mapping, and has khugepaged fill in whatever is purged. So only the latest few stand,
 * and one is withdrawn before any of its range is given back. Huge pages that are in stay.
 *
 * The callers hold no lock.
 */
#ifndef TC_SPAN_BETS_H
#define TC_SPAN_BETS_H

#include "span/space.h"

struct tc_bet {
    size_t stake;    /* the bytes that may become resident untouched */
    bool huge_pages; /* whether that is enough for a huge page, and they are to be had */
};

struct tc_bet tc_bet_on(struct tc_space *space, size_t block_size);

/* For a fresh span, of which the first `size` bytes were asked for and any more end a region. */
void tc_bet_place(struct tc_space *space, struct tc_span *span, size_t size, struct tc_bet bet);

/*
 * Invites the middle of a large block that is the first in its range of sizes, as far as blocks of
 * the next ranges have been filled. One medium block in a process needs no evidence at all.
 *
 * A program that fills such a block from one end wastes a region at most. This is not for calloc's
 * blocks, which are often tables that are written here and there.
 */
void tc_bet_on_first(struct tc_span *span, size_t block_size);

bool tc_huge_pages_are_on(void);

/* Invites a range whose contents must stay. */
void tc_invite(char *start, size_t size);

/*
 * Keeps others from giving back any of a region, until the next call; NULL holds none. It does not
 * stop those that have begun, whose spans are BUSY or have purged pages. For one thread at a time.
 */
void tc_hold_region(const char *region);

/* Withdraws every invitation that overlaps the range, and waits for others' advice on it. */
void tc_withdraw_invitations(const char *start, size_t size);

/* Call it before a range is purged, unmapped or moved. */
void tc_prepare_to_give_back(char *start, size_t size);

#endif
