/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What libtcalloc-memcpy gets from libtcalloc besides tcalloc_remaining_bytes: a view of
 * the maps, so that it can pass most writes without a call, and the report.
 *
 * This is no public interface. The first two fields stay as they are; with any other
 * version, the rest is not to be used.
 */
#ifndef TC_API_BOUNDS_H
#define TC_API_BOUNDS_H

#include "debug/ledger.h"
#include "tcalloc.h"
#include "trace/unwind.h"

struct tc_bounds {
    const char *version;
    /* Aborts, unless the program's handler asks to carry on. `from` is the frame of `call`. */
    void (*refuse)(const char *call, void *p, size_t size, const struct tc_frame *from);
    const struct tc_slab_map *slab_map;
    const struct tc_class *classes;
    const uint64_t *magic_outside_slabs;
    struct tc_ledger_leaf **const *ledger;
};

/*
 * Whether `size` bytes at `p` surely stay in their block, or are in none. The size is from 1
 * to TC_SMALL_MAX, and no debug block exists. False means only that it takes more to tell.
 */
TC_INLINE bool tc_bounds_surely_hold(const struct tc_slab_map *slab_map,
                                     const struct tc_class *classes, uint64_t magic_outside_slabs,
                                     const void *p, size_t size)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry_in(slab_map, p);
    size_t to_slab_end = tc_load_plain(&entry->end) - 1 - (uintptr_t)p;
    uint64_t in_slab = to_slab_end < TC_SLAB_MAX ? UINT64_MAX : 0;
    /* In a slab with no inverse a block may end at any byte, as a factor of 2^32 or more says. */
    uint64_t slab_magic = classes[tc_class_of_code(entry->code)].magic | (uint64_t)!entry->inverse
                                                                             << 32;
    /* With masks there is no branch, which writes to the heap and the stack would mispredict. */
    uint64_t magic = (slab_magic & in_slab) | (magic_outside_slabs & ~in_slab);
    size_t to_end = (to_slab_end & in_slab) | (~(uintptr_t)p & ~in_slab);
    /* The product's low half tells how many bytes of its block follow the one at `p`. */
    return (size - 1) * magic <= (uint32_t)(to_end * magic);
}

#endif
