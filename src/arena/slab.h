/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A slab is a span cut into blocks of one class, with no header in any of them.
 *
 * Blocks are carved in address order as they are first needed. A carved block is free in the
 * bitmap; or out: live, or in a bin or a depot; or, in a recast slab, blocked by a survivor
 * (arena/recast.h).
 *
 *   free = bits set + (blocks - carved)
 *
 * Every block that is free or cached has its free mark in its second word, unless that page
 * has been purged. Each slab has its own key, so a mark that an earlier slab left in reused memory
 * can never be taken for a current one.
 *
 * The lock of the slab's shelf guards it. `shelf` changes only under the locks
 * of both shelves. A free reads the slab with no lock, and checks `version` afterwards.
 */
#ifndef TC_ARENA_SLAB_H
#define TC_ARENA_SLAB_H

#include "meta/slabmap.h"
#include "span/space.h"

#define TC_MOST_BLOCKS (TC_SLAB_UNIT / TC_ALIGNMENT)

struct tc_slab {
    struct cds_list_head link; /* to itself while it is on no list */
    struct tc_span *span;
    uint64_t key;
    struct tc_survivors *survivors; /* NULL unless it has been recast */
    uint16_t blocks;
    uint16_t free;
    uint16_t refile_at; /* when `free` reaches this, the slab must be filed again */
    uint16_t carved;
    uint32_t version;   /* changes when the record starts anew, or its last survivor goes */
    uint16_t shelf;     /* its number among those of all arenas */
    bool swept : 1;     /* its free pages are purged, and no block has been freed since */
    uint8_t period : 7; /* of upkeep, in which it was filed */
    uint8_t first_word; /* no bit is set below this word */
    uint64_t bitmap[];
};

TC_INLINE size_t tc_class_of_key(uint64_t key)
{
    return tc_class_of_code((uint8_t)key);
}

TC_INLINE size_t tc_slab_class(const struct tc_slab *slab)
{
    return tc_class_of_key(slab->key);
}

/* The key's low byte is a class's code. That of a survivor differs from the slab's only there. */
TC_INLINE uint64_t tc_key_for_class(uint64_t key, size_t cls)
{
    return (key & ~(uint64_t)UINT8_MAX) | tc_code_of_class(cls);
}

TC_INLINE size_t tc_slab_carved_bytes(const struct tc_slab *slab)
{
    return (size_t)slab->carved * tc_classes[tc_slab_class(slab)].size;
}

/* Whether the page around an address in the slab has been given back. */
TC_INLINE bool tc_slab_page_is_purged(const struct tc_slab *slab, const char *p)
{
    return slab->span->purged_pages >> (size_t)(p - slab->span->start) / TC_PAGE & 1;
}

/* Whether the fast path of free must keep off: its grid could mislead, or a purge took marks. */
TC_INLINE bool tc_slab_needs_slow_free(const struct tc_slab *slab)
{
    uint64_t purged = slab->span->purged_pages;
    return slab->survivors ||
           (purged && tc_lowest_bit(purged) * TC_PAGE < tc_slab_carved_bytes(slab));
}

TC_INLINE bool tc_slab_is_empty(const struct tc_slab *slab)
{
    return slab->free == slab->blocks && !slab->survivors;
}

TC_INLINE size_t tc_bytes_of_pages(uint64_t pages)
{
    return pages ? (size_t)__builtin_popcountll(pages) * TC_PAGE : 0;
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

/* Reads the secret that keys are made from. */
void tc_slabs_init(void);

/* The kind of record that a slab of so many blocks needs. */
unsigned tc_slab_record_kind(size_t blocks);

/* Sets up a record with nothing carved, which no map names yet. */
void tc_slab_init(struct tc_slab *slab, struct tc_span *span, uint64_t key, size_t blocks);

/* Sets up a slab with nothing carved, and enters it in both maps. `serial` differs each time. */
void tc_slab_open(struct tc_slab *slab, struct tc_span *span, size_t cls, uint64_t serial);

/* Takes an empty slab out of both maps, leaving its span BUSY. */
void tc_slab_close(struct tc_slab *slab);

/* Carves the next `count` blocks, unmarked, and returns the first. */
char *tc_slab_carve(struct tc_slab *slab, size_t count);

/* Moves up to `wanted` blocks from the bitmap to end[-1], end[-2]..., lowest first. */
size_t tc_slab_take(struct tc_slab *slab, void **end, size_t wanted);

/* The first carved block from `index` on that is out or blocked; or `carved`. */
size_t tc_slab_next_not_free(const struct tc_slab *slab, size_t index);

/* Marks the blocks in the bitmap, or wipes their marks. */
void tc_slab_mark_free_blocks(const struct tc_slab *slab, bool marked);

#endif
