/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Size classes, and the multiply that finds a block's start. */
#include "unit/suite.h"

PLAIN_SUITE(classes);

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
