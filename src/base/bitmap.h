/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranges of bits, from `first` up to but not including `end`. Other threads may be reading. */
#ifndef TC_BASE_BITMAP_H
#define TC_BASE_BITMAP_H

#include "base/atomic.h"
#include "base/bits.h"

/* The part of a range that lies in the word of its first bit. The range is not empty. */
TC_INLINE uint64_t tc_bits_in_word(size_t first, size_t end)
{
    return ~(uint64_t)0 >> (64 - tc_min(end - first, 64)) << first % 64;
}

TC_INLINE bool tc_bit_is_set(const uint64_t *bitmap, size_t bit)
{
    return tc_load_acquire(&bitmap[bit / 64]) >> bit % 64 & 1;
}

/* A short range takes the same branches, whether it lies in one word or in two. */
TC_INLINE bool tc_bits_any(const uint64_t *bitmap, size_t first, size_t end)
{
    if (tc_unlikely(first >= end))
        return false;
    size_t low = first / 64, high = (end - 1) / 64;
    uint64_t from_first = ~(uint64_t)0 << first % 64, to_end = ~(uint64_t)0 >> -end % 64;
    uint64_t apart = -(uint64_t)(low != high);
    uint64_t any = (tc_load(&bitmap[low]) & from_first & (to_end | apart)) |
                   (tc_load(&bitmap[high]) & to_end & apart);
    for (size_t word = low + 1; tc_unlikely(word < high); word++)
        any |= tc_load(&bitmap[word]);
    return any;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the check misses atomic stores */
TC_INLINE void tc_bits_set(uint64_t *bitmap, size_t first, size_t end, bool value)
{
    for (; first < end; first = (first | 63) + 1) {
        uint64_t bits = tc_bits_in_word(first, end);
        tc_store_release(&bitmap[first / 64],
                         value ? bitmap[first / 64] | bits : bitmap[first / 64] & ~bits);
    }
}

#endif
