/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The slab map: a direct-mapped cache of the page map, with an entry for each
 * 64 KiB of a slab. It takes free from an address to a class in one load.
 *
 * Addresses 16 GiB apart share an entry. The entry names its slab's start, so
 * no other address can pass for one of that slab's blocks. A slab that finds
 * its entry taken goes without, and is found through the page map.
 *
 * An entry is written under the lock of its slab's arena, and read with none.
 * It cannot change hands while the slab has a live block.
 */
#ifndef TC_META_SLABMAP_H
#define TC_META_SLABMAP_H

#include "base/atomic.h"
#include "meta/tables.h"

TC_INLINE struct tc_slab_entry *tc_slab_map_entry(const void *p)
{
    /* One shift and one mask give the byte offset; compilers make three steps of an index. */
    const size_t width = sizeof(struct tc_slab_entry);
    size_t offset = (uintptr_t)p / (TC_SLAB_UNIT / width) & (TC_SLAB_MAP_ENTRIES - 1) * width;
    return (struct tc_slab_entry *)((char *)tc_tables.slab_map + offset);
}

/* The slab that an address lies in, if the slab map has it. */
TC_INLINE struct tc_slab *tc_slab_map_find(const void *p)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    return (uintptr_t)p - tc_load(&entry->start) < TC_SLAB_MAX ? tc_load(&entry->slab) : NULL;
}

/*
 * The first entries stay empty. A vacant entry's start is zero, so NULL could
 * otherwise pass by reading that start and then a newcomer's bound.
 */
TC_INLINE bool tc_slab_map_is_reserved(const struct tc_slab_entry *entry)
{
    return entry < tc_tables.slab_map + TC_SLAB_MAX / TC_SLAB_UNIT;
}

#endif
