/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What user heaps cost, and how their memory goes back. */
#include "heaps/heaps.h"

#include <errno.h>

enum { BLOCKS = 100000, BLOCK = 240 };
static void *blocks[BLOCKS];

SCENARIO(many_heaps_are_cheap)
{
    static tcalloc_heap *heaps[100000];
    memset(heaps, 0, sizeof heaps);
    size_t before = resident_bytes();
    for (size_t i = 0; i < COUNT_OF(heaps); i++)
        heaps[i] = new_heap();
    CHECK_AT_MOST(resident_bytes() - before, COUNT_OF(heaps) * KIB);

    before = resident_bytes();
    for (size_t i = 0; i < 10000; i++) {
        for (size_t size = 16; size <= 512; size *= 2)
            filled_in(heaps[i], size, 1);
    }
    CHECK_AT_MOST(resident_bytes() - before, 10000 * (5 * KIB));
    tcalloc_check_heap();

    size_t metadata = stats_now().metadata;
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(heaps); i++)
            tcalloc_heap_destroy(heaps[i]);
        for (size_t i = 0; i < COUNT_OF(heaps); i++)
            heaps[i] = new_heap();
    }
    CHECK_AT_MOST(stats_now().metadata, metadata + MIB);
}

static tcalloc_heap *heap_with_blocks(void)
{
    tcalloc_heap *heap = new_heap();
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled_in(heap, BLOCK, 3);
    return heap;
}

static size_t bytes_in_slabs(void)
{
    struct tcalloc_stats stats = stats_now();
    return stats.live + stats.slab_free;
}

SCENARIO(empty_slabs_leave_a_living_heap)
{
    size_t before = bytes_in_slabs();
    tcalloc_heap *heap = heap_with_blocks();
    CHECK_AT_MOST(bytes_in_slabs() - before, (size_t)BLOCKS * BLOCK / 100 * 102);
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i * 7919 % BLOCKS]);
    CHECK_AT_MOST(bytes_in_slabs() - before, 128 * KIB);
    malloc_trim(0);
    CHECK(bytes_in_slabs() <= before);
    tcalloc_heap_destroy(heap);
}

SCENARIO(freed_places_are_used_again)
{
    uint64_t random = 1;
    tcalloc_heap *heap = new_heap();
    for (size_t step = 0; step < 8 * (size_t)BLOCKS; step++) {
        void **slot = &blocks[random_below(&random, BLOCKS)];
        free(*slot);
        *slot = filled_in(heap, random_size(&random, 4, 9), 1);
    }
    CHECK_AT_MOST(bytes_in_slabs(), tcalloc_heap_live_bytes(heap) / 100 * 115);
    tcalloc_heap_destroy(heap);
}

SCENARIO(trim_purges_between_survivors)
{
    memset(blocks, 0, sizeof blocks);
    size_t before = resident_bytes();
    tcalloc_heap *heap = heap_with_blocks();
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            CHECK(is_filled(blocks[i], BLOCK, 3));
            if (i % 200)
                free(blocks[i]);
        }
        CHECK(malloc_trim(0) == 1);
        CHECK_AT_MOST(resident_bytes() - before, BLOCKS / 200 * page_size() + 2 * MIB);
        tcalloc_check_heap();
        for (size_t i = 0; !round && i < BLOCKS; i++)
            blocks[i] = i % 200 ? filled_in(heap, BLOCK, 3) : blocks[i];
    }
    tcalloc_heap_destroy(heap);
    tcalloc_check_heap();
}

/* Large blocks are staggered, and may be mappings of their own; no slab must be taken for one. */
SCENARIO(purged_slabs_go_with_their_heap)
{
    size_t before = bytes_in_slabs();
    tcalloc_heap *heap = heap_with_blocks();
    for (size_t i = 0; i < BLOCKS; i++)
        free(i % 200 ? blocks[i] : NULL);
    CHECK(malloc_trim(0) == 1);
    tcalloc_heap_destroy(heap);
    tcalloc_check_heap();
    malloc_trim(0);
    CHECK_AT_MOST(bytes_in_slabs(), before);
}

/* Returns the bytes gained before the limit. */
static size_t exhaust(tcalloc_heap *heap, size_t size, void **kept)
{
    size_t count = 0;
    for (void *block; (block = tcalloc_heap_malloc(heap, size)); count++) {
        CHECK(count < BLOCKS);
        kept[count] = memset(block, 9, size);
    }
    CHECK(errno == ENOMEM);
    tcalloc_check_heap();
    return count * size;
}

/* Run with limit=16m. */
SCENARIO(the_limit_holds)
{
    tcalloc_heap *heap = new_heap();
    static const size_t sizes[] = {256, 4096, 32 * KIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t gained = exhaust(heap, sizes[i], blocks);
        CHECK(gained > 15 * MIB && gained <= 16 * MIB && tcalloc_heap_live_bytes(heap) == gained);
        CHECK(!realloc(blocks[0], 4 * MIB) && is_filled(blocks[0], sizes[i], 9));
        CHECK(tcalloc_heap_live_bytes(heap) == gained);
        tcalloc_heap_reset(heap);
    }
    /* The free pages between survivors serve malloc; and the heap again, once malloc is done. */
    size_t count = exhaust(heap, 1024, blocks) / 1024;
    for (size_t i = 0; i < count; i++)
        free(i % 64 ? blocks[i] : NULL);
    void *large = filled_block(12 * MIB, 1);
    CHECK_AT_MOST(exhaust(heap, 1024, blocks), 4 * MIB);
    free(large);
    CHECK(exhaust(heap, 1024, blocks) > 11 * MIB);
    tcalloc_heap_destroy(heap);
}

/* In a growing heap, the blocks freed first are parked, and aligned requests search past them. */
SCENARIO(gaps_before_parked_places_are_used)
{
    enum { SIZE = 32, PLACES = 1 << 19, SLAB_PLACES = 2048 };
    static char *places[PLACES];
    tcalloc_heap *heap = new_heap();
    for (size_t i = 0; i < PLACES; i++)
        CHECK((places[i] = tcalloc_heap_aligned_alloc(heap, SIZE, SIZE)) != NULL);
    size_t idle = stats_now().slab_free;
    for (size_t first = PLACES / 2; first + SLAB_PLACES < PLACES; first += 2 * SLAB_PLACES + 100) {
        size_t last = first + SLAB_PLACES - 2;
        for (size_t i = last; i > first; i--)
            free(places[i]);
        for (size_t i = 0; i < (size_t)2 * SLAB_PLACES; i++)
            CHECK(tcalloc_heap_aligned_alloc(heap, SIZE, SIZE) != NULL);
    }
    CHECK_AT_MOST(stats_now().slab_free, idle + 256 * KIB);
    tcalloc_check_heap();
}

/* So many calls make this thread the shard's owner before its first free. */
SCENARIO(the_place_freed_last_is_used_first)
{
    tcalloc_heap *heap = new_heap();
    size_t reused = 0;
    for (size_t i = 0; i < 1000; i++)
        blocks[i] = filled_in(heap, BLOCK, 1);
    for (size_t i = 0; i < 1000; i += 10) {
        uintptr_t place = (uintptr_t)blocks[i];
        free(blocks[i]);
        reused += (uintptr_t)filled_in(heap, BLOCK, 1) == place;
    }
    /* A call that sees to upkeep takes another place. */
    CHECK(reused > 50);
}
