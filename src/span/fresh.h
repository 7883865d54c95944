/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turning clean memory into memory in use. This is where the heap grows, so it
 * is where the limit applies and where bets are made. The callers hold no lock.
 */
#ifndef TC_SPAN_FRESH_H
#define TC_SPAN_FRESH_H

#include "span/space.h"

/*
 * A BUSY span from the space's clean memory, or NULL. Maps more if `may_map`. It is for blocks of
 * `block_size`; with zero, nothing is bet on it.
 */
struct tc_span *tc_fresh_alloc(struct tc_space *space, size_t size, size_t alignment,
                               size_t block_size, bool may_map);

/* A BUSY span from the clean span that follows a growing one, if there is one of that size. */
struct tc_span *tc_fresh_alloc_behind(const struct tc_span *grown, size_t size, size_t block_size);

#endif
