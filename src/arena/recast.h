/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Recasting: giving a part-empty slab to another class. The blocks that are out stay where they
 * are, as survivors. The new class's blocks lie on their usual grid, and one that overlaps a
 * survivor is blocked until that comes back. With its last survivor gone, the slab is ordinary.
 *
 * Two bitmaps, with a bit for each 16 bytes, describe survivors of any number of classes: the
 * bytes that they cover, and where each starts. Its size then tells a survivor's class.
 *
 * A recast slab gets new records, so that a free which is reading the old ones is not misled.
 * The functions that change a slab, or try a recast, need the lock of its shelf.
 */
#ifndef TC_ARENA_RECAST_H
#define TC_ARENA_RECAST_H

#include "arena/arena.h"
#include "base/bitmap.h"

struct tc_survivors {
    uint32_t count, bytes;
    uint64_t unused;  /* so that what is read with no lock lies past what a spare overwrites */
    uint32_t blocked; /* blocks of the slab's own class */
    size_t words;     /* in each bitmap */
    uint64_t bitmaps[] TC_LINE_ALIGNED;
};

TC_INLINE uint64_t *tc_covered(const struct tc_survivors *survivors)
{
    return (uint64_t *)survivors->bitmaps;
}

TC_INLINE uint64_t *tc_starts(const struct tc_survivors *survivors)
{
    return tc_covered(survivors) + tc_load(&survivors->words);
}

TC_INLINE unsigned tc_survivors_record_kind(const struct tc_span *span)
{
    return TC_SURVIVORS_RECORD + (unsigned)(span->size / TC_SLAB_UNIT) - 1;
}

/* What lies at an offset in a slab. */
struct tc_slab_part {
    uint32_t offset, size;
    uint8_t cls;
    enum { TC_PART_OUT, TC_PART_SURVIVOR, TC_PART_FREE, TC_PART_UNUSED } state;
};

/* The survivor that covers an offset. */
struct tc_slab_part tc_survivor_at(const struct tc_survivors *survivors, size_t offset);

/* Whether a survivor overlaps these bytes of its slab. `survivors` may be NULL. */
TC_INLINE bool tc_survivors_overlap(const struct tc_survivors *survivors, size_t offset,
                                    size_t size)
{
    size_t first = offset / TC_ALIGNMENT;
    return survivors &&
           tc_bits_any(tc_covered(survivors), first,
                       tc_min(first + size / TC_ALIGNMENT, tc_load(&survivors->words) * 64));
}

/*
 * Takes no lock. The answer is right for a block that the caller holds, provided that the slab
 * and its version are the same afterwards. Whatever the record holds, nothing outside it is read.
 */
TC_INLINE struct tc_slab_part tc_slab_part_at(const struct tc_slab *slab, size_t offset)
{
    uint8_t cls = (uint8_t)tc_class_of_key(tc_load(&slab->key));
    const struct tc_class *shape = &tc_classes[cls];
    size_t index = tc_block_index(offset, shape->magic);
    struct tc_slab_part part = {(uint32_t)(index * shape->size), shape->size, cls, TC_PART_UNUSED};
    const struct tc_survivors *survivors = tc_load_acquire(&slab->survivors);
    if (tc_unlikely(tc_survivors_overlap(survivors, part.offset, part.size))) {
        part = (struct tc_slab_part){(uint32_t)(offset & -TC_ALIGNMENT), TC_ALIGNMENT, cls,
                                     TC_PART_UNUSED};
        return tc_survivors_overlap(survivors, offset, TC_ALIGNMENT)
                   ? tc_survivor_at(survivors, offset)
                   : part;
    }
    if (index < tc_load(&slab->carved))
        part.state = tc_slab_block_is_free(slab, index) ? TC_PART_FREE : TC_PART_OUT;
    return part;
}

/*
 * The key of the entry's slab, if `p` starts a block in it that is out; or zero. Takes no lock. To
 * be quick, it also gives zero for a survivor, in a slab with purged pages, and during a recast.
 */
TC_INLINE uint64_t tc_recast_find_key(const struct tc_slab_entry *entry, const void *p)
{
    const struct tc_slab *slab = tc_load_acquire(&entry->slab);
    if (tc_unlikely(!slab))
        return 0;
    uint32_t version = tc_load_acquire(&slab->version);
    uint64_t key = tc_load(&slab->key);
    const struct tc_class *shape = &tc_classes[tc_class_of_key(key)];
    const struct tc_span *span = tc_load(&slab->span);
    size_t offset = (uintptr_t)p - (uintptr_t)tc_load(&span->start);
    size_t index = tc_block_index(offset, shape->magic);
    if (tc_unlikely(index * shape->size != offset || index >= tc_load(&slab->carved) ||
                    tc_slab_block_is_free(slab, index) || tc_load(&span->purged_pages)))
        return 0;
    const struct tc_survivors *survivors = tc_load_acquire(&slab->survivors);
    if (tc_unlikely(!survivors || tc_survivors_overlap(survivors, offset, shape->size)))
        return 0;
    tc_loads_are_done();
    return tc_likely(tc_slab_map_find(p) == slab && tc_load(&slab->version) == version) ? key : 0;
}

/* What a survivor leaves in its first word. It only helps to word the report of a second free. */
TC_INLINE uint64_t tc_survivor_trace(const void *block, uint64_t key, size_t cls)
{
    return ~tc_mark_for(block, tc_key_for_class(key, cls));
}

/* The blocks of its own class that are out, and the bytes of all that are. */
size_t tc_slab_blocks_out(const struct tc_slab *slab);
size_t tc_slab_bytes_out(const struct tc_slab *slab);

/* The blocks that the slab would have in another class. */
size_t tc_recast_blocks(const struct tc_slab *slab, size_t cls);

/* Fills in the bytes that `survivors` would cover, and returns the blocks that would be free. */
size_t tc_recast_try(const struct tc_slab *slab, size_t cls, struct tc_survivors *survivors);

/* After that: has `recast` take the place of `slab`, which is not purged and is then spare. */
void tc_recast(const struct tc_slab *slab, size_t cls, struct tc_survivors *survivors,
               struct tc_slab *recast);

/* Takes a survivor back. Returns the record of survivors if that was the last, and is now spare. */
struct tc_survivors *tc_recast_release(struct tc_slab *slab, struct tc_slab_part survivor);

#endif
