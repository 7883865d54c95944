/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From an address to the number of its block, with about one cache miss. Each 64 KiB in which a
 * block starts has a bitmap of those starts, and counts of the starts before each word of that.
 */
#ifndef TC_TOOLS_GRAPH_INDEX_H
#define TC_TOOLS_GRAPH_INDEX_H

#include "graph/scan.h"

#include "trace/array.h"

/* Set `blocks`, and leave the rest zero. */
struct index {
    const struct block *blocks;
    struct tc_array numbers, units;
    uintptr_t lowest, extent; /* no block lies outside these addresses */
    size_t last_unit;         /* where the last search ended */
};

/* Blocks are added in order. False if memory has run out. */
bool index_add(struct index *index, uint32_t block);

/* The block that an address lies in, or just past; or NO_BLOCK. */
uint32_t index_find(struct index *index, uintptr_t address);

/* The same in three steps, so that the cache misses of many addresses can overlap. */
static inline bool index_covers(const struct index *index, uintptr_t address)
{
    return address - index->lowest < index->extent;
}

struct query {
    uintptr_t address;
    const struct stretch *stretch;
    bool in_unit; /* otherwise the stretch is the last before the address */
};

struct query index_ask(struct index *index, uintptr_t address);
uint32_t index_answer(const struct index *index, const struct query *query);

/* The aligned words of the range that a tc_bytes_visitor gets. */
#define for_each_word(word, start, bytes, size)                                   \
    for (const uintptr_t *(word) =                                                \
             (const uintptr_t *)((bytes) + -(uintptr_t)(start) % sizeof *(word)); \
         (const char *)((word) + 1) <= (bytes) + (size); (word)++)

#endif
