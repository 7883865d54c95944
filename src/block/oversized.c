/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The set of blocks that could not be shrunk. It is static, since memory has run out. */
#include "block/oversized.h"

static uint64_t noted[64];

static size_t bit_of(const struct tc_block *block)
{
    return tc_scramble((uintptr_t)block->start) % (64 * TC_COUNT_OF(noted));
}

void *tc_block_keep_oversized(const struct tc_block *block, size_t size)
{
    if (size > block->size)
        return NULL;
    size_t bit = bit_of(block);
    __atomic_or_fetch(&noted[bit / 64], (uint64_t)1 << bit % 64, __ATOMIC_RELAXED);
    return block->start;
}

bool tc_block_may_be_oversized(const struct tc_block *block)
{
    size_t bit = bit_of(block);
    return tc_load(&noted[bit / 64]) >> bit % 64 & 1;
}
