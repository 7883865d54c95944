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

Test(classes, the_magic_divides_every_offset_in_a_slab)
{
    for (const struct tc_class *shape = tc_classes; shape < tc_classes + TC_CLASSES; shape++) {
        assert_true(shape->slab_size % TC_SLAB_UNIT == 0 && shape->slab_size <= TC_SLAB_MAX);
        assert_equal(shape->blocks, shape->slab_size / shape->size);
        for (uint32_t offset = 0; offset < TC_SLAB_MAX; offset++)
            assert_equal(tc_block_index(offset, shape->magic), offset / shape->size);
    }
}

static uint64_t inverse_by_bits(uint64_t odd)
{
    uint64_t inverse = 1;

    for (unsigned bit = 1; bit < 64; bit++)
        inverse |= odd * inverse & (uint64_t)1 << bit;
    return inverse;
}

/* Each product that passes comes from just one distance, so this visits all the pointers that pass.
 */
Test(classes, one_multiply_admits_the_starts_of_blocks_and_no_other_address)
{
    const uintptr_t end = (uintptr_t)1 << 40;

    for (const struct tc_class *shape = tc_classes; shape < tc_classes + TC_CLASSES; shape++) {
        uint64_t inverse = tc_inverse_of(shape->size);
        uint64_t undo = inverse_by_bits(inverse);
        assert_equal(inverse * undo, 1);
        for (uint64_t product = 1; product <= TC_SLAB_MAX; product++) {
            uint64_t distance = product * undo;
            bool is_far = tc_min(distance, -distance) >> TC_ADDRESS_BITS;
            assert_true(is_far || (distance % shape->size == 0 && distance < 4 * MIB));
        }
        for (size_t distance = 0; distance <= TC_SLAB_MAX; distance += shape->size) {
            const void *p = (const void *)(end - distance);
            assert_equal(tc_is_whole_blocks_before(p, end, inverse), distance > 0);
            assert_true(!tc_is_whole_blocks_before(p, end, 0));
        }
    }
}
