/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The short way between a bin and its slabs, for a call that the fast paths have turned down only
 * because the bin is empty or full. As there, a failure changes nothing.
 *
 * Whatever is unusual, such as upkeep, an order, a sampler or debug mode, shows in the bins' limit
 * or countdown, and sends the call the long way.
 */
#ifndef TC_HEAP_EXCHANGE_H
#define TC_HEAP_EXCHANGE_H

#include "heap/fast.h"

/* For a size of up to TC_SMALL_MAX. */
void *tc_refill_and_alloc(size_t size);

/* For a block in a slab with this key. */
bool tc_flush_and_free(void *p, uint64_t key);

/* The usable sizes that a block can have, by what its free says. */
struct tc_sizes {
    size_t least, most;
};

#define TC_ANY_SIZE ((struct tc_sizes){0, SIZE_MAX})

TC_INLINE bool tc_sizes_include(struct tc_sizes sizes, size_t size)
{
    return sizes.least <= size && size <= sizes.most;
}

/* These two take any address, and are for a slab that is recast or purged, or has no entry. */
bool tc_free_by_slab(const struct tc_slab_entry *entry, void *p, struct tc_sizes usable);
/* The usable size of a small block that is live, or zero. */
size_t tc_live_size_by_slab(const struct tc_slab_entry *entry, void *p);

#endif
