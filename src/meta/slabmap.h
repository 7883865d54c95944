/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The slab map: a direct-mapped cache of the page map, with an entry for each
 * 64 KiB of a slab. It takes free from an address to a class in one load.
 *
 * Addresses that lie far apart share an entry. The entry names an address in its slab, so
 * no other address can pass for one of that slab's blocks. A slab that finds
 * its entry taken goes without, and is found through the page map.
 *
 * An entry is written under the lock of its slab's shelf, and read with none.
 * It cannot change hands while the slab has a live block. Its key changes only while its inverse
 * is zero, so a free reads the inverse first.
 */
#ifndef TC_META_SLABMAP_H
#define TC_META_SLABMAP_H

#include "base/atomic.h"
#include "meta/tables.h"

/* A larger table is published before its mask, so the mask is read first. No table is unmapped. */
struct tc_slab_map {
    struct tc_slab_entry *entries;
    size_t mask; /* of an entry's offset in bytes */
};

#define TC_SLAB_MAP_MASK(entries) (((entries)-1) * sizeof(struct tc_slab_entry))

extern TC_HIDDEN struct tc_slab_map tc_slab_map;

TC_INLINE struct tc_slab_entry *tc_slab_map_entry_in(const struct tc_slab_map *map, const void *p)
{
    /* One shift and one mask give the byte offset; compilers make three steps of an index. */
    size_t offset =
        (uintptr_t)p / (TC_SLAB_UNIT / sizeof *map->entries) & tc_load_leading(&map->mask);
    __asm__ volatile("" : "+r"(offset) : : "memory");
    return (struct tc_slab_entry *)((char *)tc_load_leading(&map->entries) + offset);
}

TC_INLINE struct tc_slab_entry *tc_slab_map_entry(const void *p)
{
    return tc_slab_map_entry_in(&tc_slab_map, p);
}

/*
 * The same in the first map, whose fixed place saves free two loads. It is kept up beside a larger
 * map, so only the slabs that collide in it need that one.
 */
TC_INLINE struct tc_slab_entry *tc_first_map_entry(const void *p)
{
    size_t offset = (uintptr_t)p / (TC_SLAB_UNIT / sizeof(struct tc_slab_entry)) &
                    TC_SLAB_MAP_MASK(TC_FIRST_SLAB_MAP_ENTRIES);
    return (struct tc_slab_entry *)((char *)tc_tables.first_slab_map + offset);
}

/* Whether the entry for an address is about that address, and not another that shares it. */
TC_INLINE bool tc_entry_covers(const struct tc_slab_entry *entry, const void *p)
{
    return (uintptr_t)p - tc_load(&entry->end) + TC_SLAB_MAX < 2 * TC_SLAB_MAX;
}

/* The slab that an address lies in, if the slab map has it. */
TC_INLINE struct tc_slab *tc_slab_map_find(const void *p)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    return tc_entry_covers(entry, p) ? tc_load_acquire(&entry->slab) : NULL;
}

/*
 * The first entries stay empty. A vacant entry's end is zero, so NULL could otherwise pass by
 * reading that end and then a newcomer's slab.
 */
TC_INLINE bool tc_slab_map_is_reserved(const struct tc_slab_map *map,
                                       const struct tc_slab_entry *entry)
{
    return entry < map->entries + TC_SLAB_MAX / TC_SLAB_UNIT;
}

#endif
