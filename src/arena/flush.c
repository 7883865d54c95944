/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking batches of blocks back. */
#include "arena/recast.h"
#include "arena/shelf.h"
#include "span/supply.h"

#include <limits.h>

struct flush {
    size_t cls;
    struct tc_span *emptied; /* freed once no shelf is locked */
    const void *freed_twice;
};

static TC_SLOW void refile(struct tc_shelf *shelf, struct tc_slab *slab, struct flush *flush)
{
    if (!tc_slab_is_empty(slab)) {
        tc_shelf_file(shelf, slab, false);
        return;
    }
    slab->span->next = flush->emptied;
    flush->emptied = slab->span;
    tc_shelf_close(shelf, slab);
}

/*
 * Frees the first block, and those after it that share its word of the bitmap:
 * blocks are often freed in the order in which they were carved. Returns where
 * that run ends, or NULL if one of them was free already, which is then put first.
 */
TC_INLINE void **free_run(struct tc_slab *slab, uintptr_t start, struct tc_class shape,
                          void **blocks, void **end)
{
    size_t index = tc_block_index((uintptr_t)*blocks - start, shape.magic);
    uint64_t *word = &slab->bitmap[index / 64];
    size_t first = (index & ~(size_t)63) * shape.size;
    size_t reach = tc_min(64 * (size_t)shape.size, (size_t)slab->blocks * shape.size - first);
    uint64_t bit = (uint64_t)1 << (index % 64);
    uint64_t bits = *word;
    void **next = blocks;
    for (start += first; tc_likely(!(bits & bit));) {
        bits |= bit;
        if (++next == end || (uintptr_t)*next - start >= reach) {
            tc_store(word, bits);
            slab->first_word = 0;
            tc_raise(&slab->free, (uint16_t)(next - blocks));
            return next;
        }
        bit = (uint64_t)1 << tc_block_index((uintptr_t)*next - start, shape.magic);
    }
    *blocks = *next;
    return NULL;
}

/* Frees one block of a recast slab. Returns false if it was free already. */
static TC_SLOW bool free_in_recast(struct tc_shelf *shelf, struct tc_slab *slab, size_t cls,
                                   const char *block)
{
    size_t offset = (size_t)(block - slab->span->start);
    struct tc_slab_part part = tc_slab_part_at(slab, offset);
    if (part.offset != offset || part.cls != cls || part.state > TC_PART_SURVIVOR)
        return false;
    if (part.state == TC_PART_OUT) {
        size_t index = tc_block_index(offset, tc_classes[cls].magic);
        tc_bits_set(slab->bitmap, index, index + 1, true);
        slab->first_word = 0;
        tc_raise(&slab->free, 1);
        return true;
    }
    struct tc_survivors *spare = tc_recast_release(slab, part);
    if (spare)
        tc_arena_put_record(tc_shelf_arena(shelf), tc_survivors_record_kind(slab->span), spare);
    /* It may be empty now, or have a free page, with no more blocks free than before. */
    if (spare || slab->swept)
        tc_slab_ask_for_filing(slab);
    return true;
}

/* Frees the blocks in this shelf's slabs. Moves the others to the front, and returns how many. */
static size_t free_own_blocks(struct tc_shelf *shelf, struct flush *flush, void **blocks,
                              size_t count)
{
    size_t cls = flush->cls;
    struct tc_class shape = tc_classes[cls];
    uint16_t own = shelf->number;
    size_t others = 0;
    for (void **next = blocks, **end = blocks + count; next < end;) {
        void **run = next;
        const struct tc_slab_entry *entry = tc_slab_map_entry(*run);
        bool listed = tc_entry_covers(entry, *run);
        struct tc_slab *slab = tc_likely(listed) ? tc_load_acquire(&entry->slab) : tc_slab_of(*run);
        if (tc_unlikely(slab && tc_load(&slab->shelf) != own)) {
            blocks[others++] = *next++;
            continue;
        }
        /* A second free that found the mark overwritten shows here, or in the bitmap. */
        size_t free_before = slab ? slab->free : 0;
        if (tc_unlikely(slab && slab->survivors)) {
            next = free_in_recast(shelf, slab, cls, *run) ? run + 1 : NULL;
        } else if (tc_likely(slab && tc_slab_class(slab) == cls)) {
            /* The entry is at hand, and the span's record seldom is. */
            uintptr_t start = tc_likely(listed) ? entry->end - (size_t)slab->carved * shape.size
                                                : (uintptr_t)slab->span->start;
            next = free_run(slab, start, shape, run, end);
        } else {
            next = NULL;
        }
        if (tc_unlikely(!next)) {
            flush->freed_twice = *run;
            return 0;
        }
        tc_raise(&shelf->free, slab->free - free_before);
        tc_raise(&shelf->free_bytes, (size_t)(next - run) * shape.size);
        if (tc_unlikely(slab->free >= slab->refile_at))
            refile(shelf, slab, flush);
    }
    tc_shelf_tell_arena(shelf);
    return others;
}

/* A hint until that shelf is locked. */
static struct tc_shelf *shelf_of(const void *block)
{
    const struct tc_slab *slab = tc_slab_of(block);
    return slab ? tc_shelf_of(slab) : tc_arenas->shelves;
}

/*
 * Blocks that were freed in no order each need another slab's record, which is seldom at hand.
 * Asked for all at once, and before the lock, the cache misses overlap.
 */
static void prefetch_records(size_t cls, void *const *blocks, size_t count)
{
    uint32_t magic = tc_classes[cls].magic;
    for (size_t i = 0; i < count; i++) {
        const struct tc_slab_entry *entry = tc_slab_map_entry(blocks[i]);
        uintptr_t slab = (uintptr_t)tc_load(&entry->slab);
        size_t index = tc_block_index((uintptr_t)blocks[i] % TC_SLAB_UNIT, magic);
        __builtin_prefetch((void *)slab, 1);
        __builtin_prefetch((void *)(slab + offsetof(struct tc_slab, bitmap) + index / CHAR_BIT), 1);
    }
}

TC_INLINE bool lie_close(const void *a, const void *b)
{
    return (uintptr_t)a - (uintptr_t)b + TC_SLAB_UNIT < 2 * TC_SLAB_UNIT;
}

const void *tc_arena_flush_or_tell(size_t cls, void **blocks, size_t count)
{
    struct flush flush = {.cls = cls};
    for (; cls >= TC_CLASSES && count; count--)
        tc_span_free(*blocks++);
    if (count > 1 && !lie_close(blocks[count / 2 - 1], blocks[count / 2]))
        prefetch_records(cls, blocks, count);
    while (count) {
        struct tc_shelf *shelf = shelf_of(blocks[0]);
        tc_shelf_lock(shelf);
        count = free_own_blocks(shelf, &flush, blocks, count);
        tc_shelf_unlock(shelf);
    }
    if (tc_unlikely(flush.freed_twice))
        return flush.freed_twice;

    for (struct tc_span *span = flush.emptied, *next; span; span = next) {
        next = span->next;
        tc_span_free_part_purged(span, tc_bytes_of_pages(span->purged_pages));
    }
    return NULL;
}

static void send_home(size_t cls, void **blocks, size_t count)
{
    const void *freed_twice = tc_arena_flush_or_tell(cls, blocks, count);
    if (tc_unlikely(freed_twice))
        tc_found_double_free(freed_twice, tc_classes[cls].size);
}

/*
 * The arena whose threads may want these blocks, or NULL. Two samples decide: a stray block in a
 * depot does no harm, and gets home in the end. Larger blocks share no cache line with their
 * neighbours, so for them one sample will do.
 */
static struct tc_arena *recipient_of(const struct tc_arena *home, size_t size, void *const *blocks,
                                     size_t count)
{
    struct tc_arena *arena = tc_shelf_arena(shelf_of(blocks[0]));
    bool for_another_thread = tc_load(&arena->threads) > (arena == home);
    return for_another_thread && (size >= TC_LEAST_UNSHARED_BLOCK ||
                                  arena == tc_shelf_arena(shelf_of(blocks[count - 1])))
               ? arena
               : NULL;
}

/* The same for a span, whose space may serve several arenas. The first of them has the depots. */
static struct tc_arena *recipient_of_span(const struct tc_arena *home, const struct tc_span *span)
{
    size_t threads = 0;
    for (size_t index = span->space; index < tc_load(&tc_arenas_in_use);
         index += tc_load(&tc_spaces_in_use))
        threads += tc_load(&tc_arenas[index].threads);
    return threads > (span->space == tc_space_index(home->space)) ? &tc_arenas[span->space] : NULL;
}

bool tc_arena_flush(const struct tc_arena *home, size_t cls, void **blocks, size_t count)
{
    size_t size = tc_class_size(cls);
    struct tc_arena *recipient = NULL;
    if (home && count && cls < TC_ALL_CLASSES)
        recipient = cls < TC_CLASSES ? recipient_of(home, size, blocks, count)
                                     : recipient_of_span(home, blocks[0]);
    size_t passed = recipient ? tc_depot_offer(&recipient->depots[cls], size, blocks, count) : 0;
    send_home(cls, blocks + passed, count - passed);
    return passed;
}

static void drain_depot(struct tc_depot *depot, size_t cls, bool only_unused)
{
    void *blocks[TC_FLUSH_BATCH];
    void **end = blocks + TC_FLUSH_BATCH;
    size_t left = only_unused ? tc_depot_end_period(depot) : tc_load(&depot->count);
    for (size_t count; left && (count = tc_depot_take(depot, end, tc_min(left, TC_FLUSH_BATCH)));
         left -= count)
        send_home(cls, end - count, count);
}

void tc_arenas_drain_depots(bool only_unused)
{
    tc_for_each_arena (arena) {
        for (size_t index = 0; index < TC_ALL_CLASSES; index++) {
            if (tc_load(&arena->depots[index].in_use))
                drain_depot(&arena->depots[index], index, only_unused);
        }
    }
}
