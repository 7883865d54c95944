/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The size classes of small blocks: steps of 16 bytes to 256, then eight to a
 * doubling. The tables are filled at start-up and constant from then on.
 *
 * A size that is a multiple of a power of two falls in a class whose size is a
 * multiple of it too, so rounding a request up is enough to align its block.
 */
#ifndef TC_META_CLASSES_H
#define TC_META_CLASSES_H

#include "base/tuning.h"

#define TC_ALIGNMENT ((size_t)16)
#define TC_SMALL_MAX (16 * TC_KIB)
/* Finer classes waste less inside a block, and need more slabs and bins. */
#define TC_CLASS_BITS 3
#define TC_CLASSES 64

/* Slabs are aligned to, and multiples of, the first. A live block keeps its whole slab in use. */
#define TC_SLAB_UNIT (64 * TC_KIB)
#define TC_SLAB_MAX (256 * TC_KIB)

/* With magic = 2^32 / size + 1, (offset * magic) >> 32 is offset / size anywhere in a slab. */
struct tc_class {
    uint32_t size;
    uint32_t magic;
    uint32_t slab_size;
    uint32_t blocks; /* in a slab that was made for this class */
};

_Static_assert(((uint64_t)1 << 32) / TC_SMALL_MAX >= TC_SLAB_MAX, "the equation needs this");
_Static_assert(TC_SLAB_MAX / TC_ALIGNMENT <= UINT16_MAX, "block counts are 16 bits wide");

extern TC_HIDDEN struct tc_class tc_classes[TC_CLASSES];
extern TC_HIDDEN uint8_t tc_code_by_size[TC_SMALL_MAX / TC_ALIGNMENT + 1];

void tc_classes_init(void);

/* A class's factor for tc_is_whole_blocks_before. */
uint64_t tc_inverse_of(size_t size);

/*
 * Whether `p` lies a whole number of blocks before `end`, and near it; with an inverse of zero,
 * never.
 *
 * For size = odd << shift, the inverse is odd's modulo 2^64, plus 2^(64 - shift). A distance of
 * n blocks then gives the product n << shift. Multiplying by an odd number is one to one, and the
 * other small products all come from distances of about 2^50 or more, where no address is. So one
 * multiplication tests both alignment and range. True implies a distance of under 4 MiB.
 */
TC_INLINE bool tc_is_whole_blocks_before(const void *p, uintptr_t end, uint64_t inverse)
{
    return ((uintptr_t)p - end) * inverse >= -TC_SLAB_MAX;
}

/* A class's code is its number times the words of a bin, so that a fast path needs no shift. */
#define TC_WORDS_IN_BIN 4
_Static_assert(TC_CLASSES *TC_WORDS_IN_BIN <= UINT8_MAX + 1, "a code is one byte");

TC_INLINE uint8_t tc_code_of_class(size_t cls)
{
    return (uint8_t)(cls * TC_WORDS_IN_BIN);
}

TC_INLINE size_t tc_class_of_code(uint8_t code)
{
    return code / TC_WORDS_IN_BIN;
}

/* These two are for size <= TC_SMALL_MAX. */
TC_INLINE uint8_t tc_code_of(size_t size)
{
    return tc_code_by_size[(size + TC_ALIGNMENT - 1) / TC_ALIGNMENT];
}

TC_INLINE size_t tc_class_of(size_t size)
{
    return tc_class_of_code(tc_code_of(size));
}

TC_INLINE size_t tc_block_index(size_t offset, uint32_t magic)
{
    return (offset * magic) >> 32;
}

/* The largest small block for which a sized free may claim `size`. */
TC_INLINE size_t tc_most_usable_for(size_t size)
{
    return 2 * size + TC_ALIGNMENT;
}

TC_INLINE bool tc_small_size_fits(size_t size, size_t usable)
{
    return size <= usable && usable <= tc_most_usable_for(size);
}

/* Whether realloc leaves such a block where it is: it may have room to grow, rounded to a class. */
TC_INLINE bool tc_small_size_suits(size_t size, size_t usable)
{
    const size_t steps = 1 << TC_CLASS_BITS;
    return usable - size <= usable * (steps + 1) / (steps * TC_GROWTH_SHARE) + TC_ALIGNMENT - 1 &&
           size <= usable;
}

#endif
