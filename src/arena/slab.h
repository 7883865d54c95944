/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A slab is a span cut into blocks of one class, with no header in any of them.
 *
 * Blocks are carved in address order as they are first needed. A carved block
 * is free in the bitmap, or out: live, or in a bin or a batch store.
 *
 *   free = bits set + (blocks - carved)
 *
 * Every carved block that is not live has its free mark in its second word,
 * unless the slab is `purged`. Each slab has its own key, so a mark that an
 * earlier slab left in reused memory can never be taken for a current one.
 *
 * The lock of the slab's arena guards it. `arena` changes only under the locks
 * of both arenas. A free reads `carved` and the bitmap with no lock.
 */
#ifndef TC_ARENA_SLAB_H
#define TC_ARENA_SLAB_H

#include "meta/slabmap.h"
#include "span/space.h"

/* Where a slab is filed on its shelf. The lists come in the order in which refills try them. */
enum tc_slab_place {
    TC_SLAB_ROOMY,
    TC_SLAB_CROWDED, /* too few free blocks to fill a batch cheaply */
    TC_SLAB_SPARSE,  /* left alone if possible, so that it may empty */
    TC_SLAB_RESTING, /* sparse, and purged since its last free */
    TC_SLAB_LISTS,
    TC_SLAB_FULL = TC_SLAB_LISTS,
    TC_SLAB_CURRENT,
};

struct tc_slab {
    struct cds_list_head link;
    struct tc_span *span;
    uint64_t key;
    uint16_t free;
    uint16_t refile_at; /* when `free` reaches this, the slab belongs in another place */
    uint16_t carved;
    uint8_t arena;
    uint8_t place;
    uint8_t first_word;   /* no bit is set below this word */
    uint8_t purged_pages; /* nonzero: free blocks may have lost their marks, and the bound is 0 */
    bool idle;            /* sparse at the last sweep already */
    uint64_t bitmap[];
};

TC_INLINE size_t tc_slab_class(const struct tc_slab *slab)
{
    return (uint8_t)slab->key;
}

TC_INLINE size_t tc_bitmap_words(size_t blocks)
{
    return (blocks + 63) / 64;
}

/* Every mark's last byte, which makes it neither an address nor a small number. */
#define TC_MARK_TOP ((uint64_t)0xfd << 56)

/* The program may have used the word as any type. */
typedef uint64_t __attribute__((may_alias)) tc_mark;

TC_INLINE tc_mark *tc_mark_word(void *block)
{
    return (tc_mark *)block + 1;
}

TC_INLINE uint64_t tc_mark_for(const void *block, uint64_t key)
{
    return key ^ (uintptr_t)block;
}

TC_INLINE bool tc_slab_block_is_free(const struct tc_slab *slab, size_t index)
{
    return tc_load(&slab->bitmap[index / 64]) >> (index % 64) & 1;
}

/*
 * What stands for a class's `magic` at addresses that the slab map does not cover. Blocks there
 * end where a page does; but once a slab has gone without an entry, they may end at any byte.
 */
extern TC_HIDDEN uint64_t tc_outside_magic;

/* Reads the secret that keys are made from. */
void tc_slabs_init(void);

/* The kind of record that a slab of this class needs. */
unsigned tc_slab_record_kind(size_t cls);

/* Sets up a slab with nothing carved. `serial` differs each time. */
void tc_slab_open(struct tc_slab *slab, struct tc_span *span, size_t cls, uint64_t serial);

/* Takes an empty slab out of both maps, leaving its span BUSY. */
void tc_slab_close(struct tc_slab *slab);

/* Brings the slab map's bound up to date. */
void tc_slab_publish_bound(const struct tc_slab *slab);

/* Carves the next `count` blocks, unmarked, and returns the first. */
char *tc_slab_carve(struct tc_slab *slab, size_t count);

/* Moves up to `wanted` blocks from the bitmap to end[-1], end[-2]..., lowest first. */
size_t tc_slab_take(struct tc_slab *slab, void **end, size_t wanted);

/* Purges the pages on which every block is free. Returns how many more that makes. */
size_t tc_slab_purge(struct tc_slab *slab);

/* Marks the free blocks of a purged slab again. */
void tc_slab_revive(struct tc_slab *slab);

#endif
