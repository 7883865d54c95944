/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bits and scales. */
#include "unit/suite.h"

PLAIN_SUITE(bits);

Test(bits, every_bit_is_found_and_rounded_to)
{
    assert_true(!tc_is_power_of_two(0));
    for (unsigned bit = 0; bit < 64; bit++) {
        size_t power = (size_t)1 << bit;
        assert_equal(tc_highest_bit(power | (power - 1)), bit);
        assert_equal(tc_lowest_bit(-power), bit);
        assert_true(tc_is_power_of_two(power) && (bit == 0 || !tc_is_power_of_two(power + 1)));
        assert_equal(tc_round_up(0, power), 0);
        assert_equal(tc_round_up(1, power), power);
        assert_equal(tc_round_up(power, power), power);
        assert_equal(tc_align_up((char *)1, power), power);
        assert_equal(tc_align_down((char *)(power | (power - 1)), power), power);
        assert_equal(tc_excess(power - 1, power), 0);
        assert_equal(tc_excess(power, 1), power - 1);
    }
}

Test(bits, a_scale_has_no_gaps_and_even_steps_in_each_doubling)
{
    for (unsigned bits = 0; bits <= 5; bits++) {
        assert_equal(tc_scale_value(0, bits), 0);
        for (unsigned step = 0; tc_scale_value(step, bits) >> 62 == 0; step++) {
            size_t first = tc_scale_value(step, bits);
            size_t next = tc_scale_value(step + 1, bits);
            assert_equal(tc_scale_step(first, bits), step);
            assert_equal(tc_scale_step(next - 1, bits), step);
            assert_equal(next - first, tc_max((size_t)1 << tc_highest_bit(first | 1) >> bits, 1));
        }
    }
}

Test(bits, one_changed_bit_scrambles_about_half)
{
    uint64_t random = 1;

    for (unsigned bit = 0; bit < 64; bit++) {
        size_t changed = 0;
        for (int i = 0; i < 100; i++) {
            uint64_t n = random_next(&random);
            changed += __builtin_popcountll(tc_scramble(n) ^ tc_scramble(n ^ (uint64_t)1 << bit));
        }
        assert_true(changed > 2800 && changed < 3600);
    }
}
