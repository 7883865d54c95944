/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slabs' and shelves' invariants. */
#include "arena/audit.h"

#include "arena/entries.h"
#include "arena/recast.h"
#include "arena/shelf.h"

static const char LOST_MARK[] = "write after free, at offset 8 to 15 of the block";

struct tally {
    struct tc_damage *damage;
    struct {
        uint32_t slabs, listed;
        size_t free, free_bytes;
    } shelves[TC_CLASSES];
};

static void audit_blocks(struct tc_damage *damage, const struct tc_slab *slab)
{
    const struct tc_class *shape = &tc_classes[tc_slab_class(slab)];
    size_t free = (size_t)(slab->blocks - slab->carved);
    for (size_t word = 0; word < tc_bitmap_words(slab->blocks); word++) {
        for (uint64_t bits = slab->bitmap[word]; bits; bits &= bits - 1, free++) {
            size_t index = word * 64 + tc_lowest_bit(bits);
            char *block = slab->span->start + index * shape->size;
            if (tc_audit(damage, index < slab->carved && word >= slab->first_word,
                         "a slab's bitmap has a stray bit", block) &&
                !tc_slab_page_is_purged(slab, block))
                tc_audit(damage, *tc_mark_word(block) == tc_mark_for(block, slab->key), LOST_MARK,
                         block);
        }
    }
    tc_audit(damage, free == slab->free && (free < slab->refile_at || slab->survivors),
             "a slab's count and its bitmap disagree", slab->span->start);
}

static void audit_survivors(struct tc_damage *damage, const struct tc_slab *slab)
{
    struct tc_survivors found = {0};
    size_t size = tc_classes[tc_slab_class(slab)].size;
    for (size_t offset = 0; offset < slab->span->size; offset += TC_ALIGNMENT) {
        if (!tc_bit_is_set(tc_covered(slab->survivors), offset / TC_ALIGNMENT))
            continue;
        struct tc_slab_part part = tc_slab_part_at(slab, offset);
        tc_audit(damage, part.offset == offset && part.size == tc_classes[part.cls].size,
                 "a survivor is no block", slab->span->start + offset);
        found.count++;
        found.bytes += part.size;
        offset += part.size - TC_ALIGNMENT;
    }
    for (size_t index = 0; index < slab->blocks; index++) {
        bool blocked = tc_survivors_overlap(slab->survivors, index * size, size);
        found.blocked += blocked;
        tc_audit(damage, !blocked || !tc_slab_block_is_free(slab, index),
                 "a free block overlaps a survivor", slab->span->start + index * size);
    }
    tc_audit(damage,
             found.count == slab->survivors->count && found.bytes == slab->survivors->bytes &&
                 found.blocked == slab->survivors->blocked,
             "a slab's survivors and their counts disagree", slab->span->start);
}

static void audit_entries(struct tc_damage *damage, const struct tc_slab *slab)
{
    const struct tc_span *span = slab->span;
    uint64_t inverse =
        tc_slab_needs_slow_free(slab) ? 0 : tc_inverse_of(tc_classes[tc_slab_class(slab)].size);
    for (char *unit = span->start; unit < tc_span_end(span); unit += TC_SLAB_UNIT)
        tc_audit(damage, tc_span_containing(unit) == span, "a slab is not registered", unit);
    const struct tc_slab_entry *entry;
    for (size_t turn = 0; (entry = tc_entries_next(slab, &turn));)
        tc_audit(damage,
                 entry->end == tc_entries_end(slab) && entry->inverse == inverse &&
                     (slab->survivors || entry->key == slab->key),
                 "the slab map is out of date", span->start);
}

static void count_slab(struct tc_span *span, void *context)
{
    struct tally *tally = context;
    if (tc_span_state(span) != TC_SPAN_SLAB || span->space == TC_SIDE_SPACE ||
        !tc_audit(tally->damage, span->slab->span == span, "a slab has lost its span", span->start))
        return;
    const struct tc_slab *slab = span->slab;
    size_t cls = tc_slab_class(slab);
    audit_blocks(tally->damage, slab);
    audit_entries(tally->damage, slab);
    if (slab->survivors)
        audit_survivors(tally->damage, slab);
    tally->shelves[cls].slabs++;
    /* Refills must be able to find a slab with a free block, unless it is being purged. */
    tally->shelves[cls].listed += slab->link.next != &slab->link ||
                                  tc_shelf_of(slab)->current == slab ||
                                  (slab->free && !slab->survivors && slab->refile_at != TC_UNFILED);
    tally->shelves[cls].free += slab->free;
    tally->shelves[cls].free_bytes += span->size - tc_slab_bytes_out(slab);
}

/* Takes from the tally what this shelf accounts for. */
static void discount_shelf(struct tally *tally, const struct tc_arena *arena, size_t cls)
{
    const struct tc_shelf *shelf = &arena->shelves[cls];
    tally->shelves[cls].slabs -= (uint32_t)shelf->slabs;
    tally->shelves[cls].free -= shelf->free;
    tally->shelves[cls].free_bytes -= shelf->free_bytes;
    tally->shelves[cls].listed -= shelf->current != NULL;
    for (unsigned list = 0; list < TC_SLAB_LISTS; list++) {
        const struct tc_slab *slab;
        cds_list_for_each_entry (slab, &shelf->lists[list], link) {
            tally->shelves[cls].listed--;
            if (!tc_audit(tally->damage,
                          slab->swept == (list == TC_SWEPT) && tc_shelf_of(slab) == shelf &&
                              (slab->free || list == TC_FULL) && tc_slab_class(slab) == cls,
                          "a slab is on the wrong list", slab))
                break;
        }
    }
}

void tc_batch_audit(struct tc_damage *damage, size_t cls, size_t size, void *const *blocks,
                    size_t count)
{
    for (size_t i = 0; i < count && cls >= TC_CLASSES; i++) {
        const struct tc_span *span = blocks[i];
        tc_audit(damage, span->state == TC_SPAN_CACHED && tc_span_usable(span) == size,
                 "a cached span is in use, or of the wrong size", span->start);
    }
    for (size_t i = 0; i < count && cls < TC_CLASSES; i++) {
        char *block = blocks[i];
        const struct tc_slab *slab = tc_slab_of(block);
        struct tc_slab_part part = {.cls = TC_CLASSES};
        if (slab)
            part = tc_slab_part_at(slab, (size_t)(block - slab->span->start));
        if (!tc_audit(damage, slab && part.cls == cls, "a cached block has no slab", block))
            return;
        tc_audit(damage, part.state <= TC_PART_SURVIVOR, "double free", block);
        tc_audit(damage,
                 *tc_mark_word(block) == tc_mark_for(block, tc_key_for_class(slab->key, cls)),
                 LOST_MARK, block);
    }
}

void tc_arenas_audit(struct tc_damage *damage)
{
    struct tally tally = {.damage = damage};
    tc_spans_walk(count_slab, &tally);
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        tc_for_each_arena (arena)
            discount_shelf(&tally, arena, cls);
        __auto_type left = tally.shelves[cls];
        tc_audit(damage, !left.slabs && !left.listed && !left.free && !left.free_bytes,
                 "the shelves and their slabs disagree", &tc_arenas->shelves[cls]);
    }
    tc_for_each_arena (arena) {
        size_t reported = 0;
        tc_for_each_shelf (shelf, arena)
            reported += shelf->reported_bytes;
        tc_audit(damage, reported == arena->free_bytes, "an arena and its shelves disagree", arena);
        for (size_t cls = 0; cls < TC_ALL_CLASSES; cls++)
            tc_batch_audit(damage, cls, tc_class_size(cls), arena->depots[cls].blocks,
                           arena->depots[cls].count);
    }
}
