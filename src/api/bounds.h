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
    const uint64_t *magic_without_entry;
    struct tc_ledger_leaf **const *ledger;
};

/*
 * Whether `size` bytes at `p` surely stay in their block, or are in none. The size is from 1
 * to TC_SMALL_MAX, and no debug block exists. False means only that it takes more to tell.
 */
TC_INLINE bool tc_bounds_surely_hold(const struct tc_slab_map *slab_map,
                                     uint64_t magic_without_entry, const void *p, size_t size)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry_in(slab_map, p);
    size_t offset = (uintptr_t)p - tc_load_plain(&entry->start);
    uint64_t slab_magic = entry->magic;
    /* With both values at hand there is no branch, which heap and stack writes would mispredict. */
    __asm__("" : "+r"(slab_magic), "+r"(magic_without_entry));
    uint64_t magic = offset < TC_SLAB_MAX ? slab_magic : magic_without_entry;
    /* The product's low half tells how far into its block `p` is; a carry leaves the block. */
    return (uint32_t)(offset * magic) + (size - 1) * magic <= UINT32_MAX;
}

#endif
