/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Asking for huge pages, and prefaulting, as far as span/usage.h allows.
 *
 * Advice is withdrawn before any of its range is purged. Left on, it would split the mapping, and
 * khugepaged would fill in whatever is purged. Huge pages that are in stay. The callers hold no
 * lock.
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

void tc_span_withdraw_advice(struct tc_span *span);
void tc_space_withdraw_advice(struct tc_space *space);

#endif
