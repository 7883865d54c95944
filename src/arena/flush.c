/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking batches of blocks back. */
#include "arena/batches.h"
#include "arena/shelf.h"
#include "span/supply.h"

/* Blocks taken from a store at a time, on the stack. */
#define DRAIN_BATCH 128
/* Larger blocks come few to a batch: storing them would save little work and hold much memory. */
#define MOST_STORED_BLOCK (2 * TC_KIB)

struct flush {
    size_t cls;
    struct tc_span *emptied; /* freed once no arena is locked */
    const void *freed_twice;
};

static TC_SLOW void refile(struct tc_arena *arena, struct tc_slab *slab, struct flush *flush)
{
    struct tc_shelf *shelf = &arena->shelves[flush->cls];
    tc_shelf_unfile(shelf, slab);
    if (slab->free < tc_classes[flush->cls].blocks) {
        tc_shelf_file(shelf, slab);
        return;
    }
    tc_slab_close(slab);
    tc_lower(&shelf->slabs, 1);
    tc_lower(&arena->purged_pages, slab->purged_pages);
    slab->span->next = flush->emptied;
    flush->emptied = slab->span;
    unsigned kind = tc_slab_record_kind(flush->cls);
    tc_stash_put(&arena->records[kind], kind, slab);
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
    size_t reach = tc_min(64 * (size_t)shape.size, shape.slab_size - first);
    uint64_t bit = (uint64_t)1 << (index % 64);
    uint64_t bits = *word;
    void **next = blocks;
    for (start += first; tc_likely(!(bits & bit));) {
        bits |= bit;
        if (++next == end || (uintptr_t)*next - start >= reach) {
            tc_store(word, bits);
            slab->first_word = 0;
            slab->free = (uint16_t)(slab->free + (next - blocks));
            return next;
        }
        bit = (uint64_t)1 << tc_block_index((uintptr_t)*next - start, shape.magic);
    }
    *blocks = *next;
    return NULL;
}

/* Frees this arena's blocks, moves the others to the front, and returns how many those are. */
static size_t free_own_blocks(struct tc_arena *arena, struct flush *flush, void **blocks,
                              size_t count)
{
    size_t cls = flush->cls;
    struct tc_class shape = tc_classes[cls];
    uint8_t own = arena->index;
    size_t others = 0;
    for (void **next = blocks, **end = blocks + count; next < end;) {
        void **run = next;
        const struct tc_slab_entry *entry = tc_slab_map_entry(*run);
        uintptr_t start = tc_load(&entry->start);
        struct tc_slab *slab = tc_load(&entry->slab);
        if (tc_unlikely((uintptr_t)*run - start >= TC_SLAB_MAX)) {
            slab = tc_slab_of(*run);
            start = slab ? (uintptr_t)slab->span->start : 0;
        }
        /* A second free that found the mark overwritten shows here, or in the bitmap. */
        bool known = slab && tc_slab_class(slab) == cls;
        if (tc_unlikely(known && tc_load(&slab->arena) != own)) {
            blocks[others++] = *next++;
        } else if (tc_unlikely(!known || !(next = free_run(slab, start, shape, run, end)))) {
            flush->freed_twice = *run;
            return 0;
        } else if (tc_unlikely(slab->free >= slab->refile_at)) {
            refile(arena, slab, flush);
        }
    }
    tc_lower(&arena->shelves[cls].out, count - others);
    return others;
}

/* A hint until that arena is locked. */
static struct tc_arena *arena_of(const void *block)
{
    const struct tc_slab *slab = tc_slab_of(block);
    return slab ? &tc_arenas[tc_load(&slab->arena)] : tc_arenas;
}

/* Returns the bytes of the slabs that became empty. */
static size_t free_to_slabs(size_t cls, void **blocks, size_t count)
{
    struct flush flush = {.cls = cls};
    while (count) {
        struct tc_arena *arena = arena_of(blocks[0]);
        tc_arena_lock(arena);
        count = free_own_blocks(arena, &flush, blocks, count);
        tc_arena_unlock(arena);
    }
    if (tc_unlikely(flush.freed_twice))
        tc_found_double_free(flush.freed_twice, tc_classes[cls].size);

    size_t emptied = 0;
    for (struct tc_span *span = flush.emptied, *next; span; span = next) {
        next = span->next;
        emptied += span->size;
        tc_span_free(span);
    }
    return emptied;
}

static size_t drain_store(struct tc_arena *arena, size_t cls)
{
    size_t emptied = 0;
    /* Bounded, since other threads may be filling it again. */
    for (size_t left = tc_load(&arena->shelves[cls].store.count); left;) {
        void *blocks[DRAIN_BATCH];
        tc_arena_lock(arena);
        size_t count = tc_batch_take(arena, cls, blocks + DRAIN_BATCH, tc_min(left, DRAIN_BATCH));
        tc_arena_unlock(arena);
        emptied += free_to_slabs(cls, blocks + DRAIN_BATCH - count, count);
        left = count ? left - count : 0;
    }
    return emptied;
}

/* Two samples decide: a stray block in a store does no harm, and gets home in the end. */
static struct tc_arena *store_for(const struct tc_arena *home, void *const *blocks, size_t count)
{
    struct tc_arena *arena = arena_of(blocks[0]);
    bool for_another_thread = tc_load(&arena->threads) > (arena == home);
    return for_another_thread && arena == arena_of(blocks[count - 1]) ? arena : NULL;
}

size_t tc_arena_flush(const struct tc_arena *home, size_t cls, void **blocks, size_t count)
{
    bool storable = home && count && tc_classes[cls].size <= MOST_STORED_BLOCK;
    struct tc_arena *recipient = storable ? store_for(home, blocks, count) : NULL;
    if (!recipient)
        return free_to_slabs(cls, blocks, count);
    if (tc_batch_offer(recipient, cls, blocks, count))
        return 0;
    return free_to_slabs(cls, blocks, count) + drain_store(recipient, cls);
}

void tc_arenas_drain_stores(void)
{
    tc_for_each_arena (arena) {
        for (size_t cls = 0; cls < TC_CLASSES && tc_load(&arena->stored_bytes); cls++)
            drain_store(arena, cls);
    }
}
