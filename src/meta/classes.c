/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the tables of size classes. */
#include "meta/classes.h"

#include "base/assert.h"
#include "base/shown.h"

/* A slab may waste one part in this many on its tail. Less waste means larger slabs. */
#define TAIL_SHARE 32

struct tc_class tc_classes[TC_CLASSES];
TC_SHOW(tc_classes);
uint8_t tc_code_by_size[TC_SMALL_MAX / TC_ALIGNMENT + 1];
TC_SHOW(tc_code_by_size);

static size_t slab_size_for(size_t size)
{
    size_t slab_size = TC_SLAB_UNIT;
    while (slab_size < TC_SLAB_MAX && slab_size % size > slab_size / TAIL_SHARE)
        slab_size += TC_SLAB_UNIT;
    return slab_size;
}

/* Newton's method: an odd number is its own inverse to three bits, and each step doubles that. */
uint64_t tc_inverse_of(size_t size)
{
    unsigned shift = tc_lowest_bit(size);
    uint64_t odd = size >> shift;
    uint64_t inverse = odd;
    for (unsigned bits = 3; bits < 64; bits *= 2)
        inverse *= 2 - odd * inverse;
    return inverse + ((uint64_t)1 << (64 - shift));
}

void tc_classes_init(void)
{
    size_t units = 0;
    for (unsigned cls = 0; cls < TC_CLASSES; cls++) {
        size_t size = tc_scale_value(cls + 1, TC_CLASS_BITS) * TC_ALIGNMENT;
        size_t slab_size = slab_size_for(size);
        uint64_t magic = ((uint64_t)1 << 32) / size + 1;
        tc_classes[cls] = (struct tc_class){
            .size = (uint32_t)size,
            .magic = (uint32_t)magic,
            .slab_size = (uint32_t)slab_size,
            .blocks = (uint32_t)(slab_size / size),
        };
        tc_assert(size % TC_ALIGNMENT == 0 && slab_size <= TC_SLAB_MAX);
        while (units <= size / TC_ALIGNMENT)
            tc_code_by_size[units++] = tc_code_of_class(cls);
    }
    tc_assert(units == sizeof tc_code_by_size);
}
