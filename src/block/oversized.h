/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Programs shrink their blocks in order to recover from a shortage, so a shrink never fails: a
 * block that has nowhere to move to stays as it is. A sized free may then name less than its size.
 *
 * Such blocks are noted by a hash of their address, for good. One that shares the hash only has
 * too small a size let through.
 */
#ifndef TC_BLOCK_OVERSIZED_H
#define TC_BLOCK_OVERSIZED_H

#include "heap/block.h"

/* Returns the block, if it holds so many bytes; otherwise NULL. */
TC_COLD void *tc_block_keep_oversized(const struct tc_block *block, size_t size);

TC_COLD bool tc_block_may_be_oversized(const struct tc_block *block);

#endif
