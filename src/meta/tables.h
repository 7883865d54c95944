/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The large static tables. Only the pages that are written take memory.
 *
 * They are one object so that one call closes them all to huge pages, and so
 * that no ordinary variable lies between them, where touching it before that
 * call would fault in a huge page.
 */
#ifndef TC_META_TABLES_H
#define TC_META_TABLES_H

#include "meta/classes.h"

/* The kernel hands out higher addresses only on request. */
#define TC_ADDRESS_BITS 48
/* Spans are measured in pages of this size, whatever the kernel's is. */
#define TC_PAGE_SHIFT 12
#define TC_PAGE ((size_t)1 << TC_PAGE_SHIFT)
/* A leaf of the page map covers 128 MiB. Larger leaves cost every process address space. */
#define TC_LEAF_BITS 15
#define TC_LEAF_PAGES ((size_t)1 << TC_LEAF_BITS)
/* Leaves 512 GiB apart share a bucket. */
#define TC_LEAF_BUCKETS ((size_t)1 << 12)
/* The first slab map covers 1 GiB, and a larger one is added when slabs collide in it. */
#define TC_FIRST_SLAB_MAP_ENTRIES ((size_t)1 << 14)

struct tc_leaf;
struct tc_slab;

/* All that free needs to know about a slab; see meta/slabmap.h. */
struct tc_slab_entry {
    uintptr_t end; /* of the blocks that have been carved */
    union {
        uint64_t key; /* mixed with a block's address, it gives the block's free mark */
        uint8_t code; /* the key's low byte, which names the class */
    };
    uint64_t inverse; /* of its class; zero sends every free to the slow path */
    struct tc_slab *slab;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "code must overlay the key's low byte");

struct tc_tables {
    struct tc_slab_entry first_slab_map[TC_FIRST_SLAB_MAP_ENTRIES];
    struct tc_leaf *leaves[TC_LEAF_BUCKETS];
    /* Room for two leaves, a cache and the first records: a small program maps no metadata. */
    char first_metadata[5 * TC_MIB / 4];
} TC_LINE_ALIGNED;

extern TC_HIDDEN struct tc_tables tc_tables;

void tc_tables_init(void);

#endif
