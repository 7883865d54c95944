/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bits, scales and size classes. */
#include "unit/suite.h"

PLAIN_SUITE(bits);
PLAIN_SUITE(classes);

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

Test(classes, each_size_gets_the_smallest_class_that_holds_it)
{
    assert_equal(tc_classes[TC_CLASSES - 1].size, TC_SMALL_MAX);
    for (size_t size = 0; size <= TC_SMALL_MAX; size++) {
        size_t cls = tc_class_of(size);
        size_t usable = tc_classes[cls].size;
        assert_ordered(size, <=, usable);
        assert_true(cls == 0 || tc_classes[cls - 1].size < size);
        assert_ordered(usable - size, <=, tc_max(TC_ALIGNMENT, size >> TC_CLASS_BITS));
        assert_true(tc_small_size_fits(size, usable) && !tc_small_size_fits(usable + 1, usable));
    }
}

Test(classes, rounding_a_size_up_aligns_its_blocks)
{
    for (size_t alignment = TC_ALIGNMENT; alignment <= TC_SMALL_MAX; alignment *= 2)
        for (size_t size = alignment; size <= TC_SMALL_MAX; size += alignment)
            assert_equal(tc_classes[tc_class_of(size)].size % alignment, 0);
}

/* The bound grows with the count, so the counts on both sides of an offset stand for all. */
Test(classes, the_bound_admits_exactly_the_starts_of_carved_blocks)
{
    for (const struct tc_class *shape = tc_classes; shape < tc_classes + TC_CLASSES; shape++) {
        assert_true(shape->slab_size % TC_SLAB_UNIT == 0 && shape->slab_size <= TC_SLAB_MAX);
        assert_equal(shape->blocks, shape->slab_size / shape->size);
        for (uint32_t offset = 0; offset < TC_SLAB_MAX; offset++) {
            uint32_t index = offset / shape->size;
            uint32_t product = offset * shape->magic;
            bool starts_a_block = offset % shape->size == 0 && index < shape->blocks;
            assert_equal(tc_block_index(offset, shape->magic), index);
            assert_equal(product < (uint32_t)shape->blocks * shape->step, starts_a_block);
            if (starts_a_block)
                assert_true(product >= index * shape->step && product < (index + 1) * shape->step);
        }
    }
}
