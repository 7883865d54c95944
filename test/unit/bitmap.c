/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranges of bits, against one bit at a time. */
#include "base/bitmap.h"

#include "unit/suite.h"

PLAIN_SUITE(bitmap);

enum { WORDS = 4, BITS = 64 * WORDS };

Test(bitmap, every_range_is_set_and_cleared_with_no_other_bit)
{
    uint64_t random = 1;

    for (size_t first = 0; first <= BITS; first++) {
        for (size_t end = first; end <= BITS; end++) {
            uint64_t bitmap[WORDS + 1];
            uint64_t before[WORDS + 1];
            bool value = random_below(&random, 2);
            for (size_t word = 0; word <= WORDS; word++)
                bitmap[word] = before[word] = random_next(&random);
            tc_bits_set(bitmap, first, end, value);
            for (size_t bit = 0; bit < BITS + 64; bit++)
                assert_equal(tc_bit_is_set(bitmap, bit),
                             first <= bit && bit < end ? value : before[bit / 64] >> bit % 64 & 1);
        }
    }
}

Test(bitmap, a_bit_is_seen_from_just_the_ranges_that_hold_it)
{
    for (size_t bit = 0; bit < BITS; bit++) {
        uint64_t bitmap[WORDS] = {0};
        bitmap[bit / 64] = (uint64_t)1 << bit % 64;
        for (size_t first = 0; first <= BITS; first++)
            for (size_t end = 0; end <= BITS; end++)
                assert_equal(tc_bits_any(bitmap, first, end), first <= bit && bit < end);
    }
}
