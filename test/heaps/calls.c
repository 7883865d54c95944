/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each function of a user heap, in every tier. */
#include "heaps/heaps.h"

#include <errno.h>

__attribute__((weak)) void sized_delete(void *block, size_t size) __asm__("_ZdlPvm");

SCENARIO(blocks_of_every_size)
{
    tcalloc_heap *heap = new_heap();
    for (const size_t *size = tier_sizes; *size; size++) {
        for (int way = 0; way < 4; way++) {
            void *block = tcalloc_heap_calloc(heap, 1, *size);
            CHECK(block && is_filled(block, *size < MIB ? *size : MIB, 0));
            CHECK(tcalloc_heap_live_bytes(heap) == malloc_usable_size(block));
            stamp(block, *size, *size);
            if (way == 0)
                free(block);
            else if (way == 1)
                free_sized(block, *size);
            else if (way == 2)
                sized_delete(block, *size);
            else
                tcalloc_heap_reset(heap);
            CHECK(tcalloc_heap_live_bytes(heap) == 0);
        }
    }
    CHECK(tcalloc_heap_malloc(heap, 0) != tcalloc_heap_malloc(heap, 0));
    tcalloc_heap_destroy(heap);
    tcalloc_heap_destroy(NULL);
    tcalloc_check_heap();
}

SCENARIO(alignments)
{
    tcalloc_heap *heap = new_heap();
    for (size_t alignment = 1; alignment <= 4 * MIB; alignment *= 2) {
        for (size_t size = 1; size < 100 * KIB; size = 5 * size + 3) {
            void *block = tcalloc_heap_aligned_alloc(heap, alignment, size);
            CHECK(block && is_aligned(block, alignment) && malloc_usable_size(block) >= size);
            filled_in(heap, 40, 1);
            if (size % 3)
                free_aligned_sized(block, alignment, size);
        }
    }
    tcalloc_check_heap();
    tcalloc_heap_destroy(heap);
}

SCENARIO(realloc_keeps_or_changes_the_heap)
{
    tcalloc_heap *heaps[] = {new_heap(), new_heap()};
    size_t size = 10;
    void *block = malloc(size);
    size_t turn = 0;
    stamp(block, size, 7);
    for (const size_t *next = tier_sizes; *next; next++, turn++) {
        tcalloc_heap *heap = heaps[turn / 2 % 2];
        size_t sizes[] = {*next, *next + *next / 16, *next / 2 + 1};
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            block = i ? realloc(block, sizes[i]) : tcalloc_heap_realloc(heap, block, sizes[i]);
            CHECK(block && has_stamp(block, size, size < sizes[i] ? size : sizes[i], 7));
            stamp(block, size = sizes[i], 7);
            CHECK(tcalloc_heap_live_bytes(heap) == malloc_usable_size(block));
            CHECK(tcalloc_heap_live_bytes(heaps[heap == heaps[0]]) == 0);
        }
    }
    CHECK(tcalloc_heap_realloc(heaps[0], block, 0) == NULL);
    CHECK(tcalloc_heap_live_bytes(heaps[0]) + tcalloc_heap_live_bytes(heaps[1]) == 0);
    block = tcalloc_heap_realloc(heaps[0], NULL, 100);
    CHECK(block && tcalloc_heap_live_bytes(heaps[0]) == malloc_usable_size(block));
    tcalloc_heap_destroy(heaps[0]);
    tcalloc_heap_destroy(heaps[1]);
}

#define CHECK_FAILS(call, error) CHECK((errno = 0, (call) == NULL) && errno == (error))

SCENARIO(bad_requests_lose_nothing)
{
    tcalloc_heap *heap = new_heap();
    tcalloc_heap *other = new_heap();
    void *block = filled_in(heap, 100, 5);
    size_t live = tcalloc_heap_live_bytes(heap);
    for (size_t size = SIZE_MAX; size >> 47; size = size / 2 - 8) {
        CHECK_FAILS(tcalloc_heap_malloc(heap, size), ENOMEM);
        CHECK_FAILS(tcalloc_heap_calloc(heap, size, size), ENOMEM);
        CHECK_FAILS(tcalloc_heap_aligned_alloc(heap, 4096, size), ENOMEM);
        CHECK_FAILS(tcalloc_heap_realloc(heap, block, size), ENOMEM);
        CHECK_FAILS(tcalloc_heap_realloc(other, block, size), ENOMEM);
    }
    CHECK_FAILS(tcalloc_heap_aligned_alloc(heap, (size_t)1 << 63, 1), ENOMEM);
    CHECK_FAILS(tcalloc_heap_aligned_alloc(heap, 0, 1), EINVAL);
    CHECK_FAILS(tcalloc_heap_aligned_alloc(heap, 48, 1), EINVAL);
    CHECK(is_filled(block, 100, 5) && tcalloc_heap_live_bytes(heap) == live);
    tcalloc_heap_destroy(heap);
    tcalloc_heap_destroy(other);
}

SCENARIO(malloc_never_gets_its_places)
{
    tcalloc_heap *heap = new_heap();
    void *blocks[100];
    filled_in(heap, 48, 1);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        void *place = filled_in(heap, 48, 1);
        free(place);
        blocks[i] = filled_block(48, 2);
        CHECK(blocks[i] != opaque(place));
    }
    tcalloc_heap_destroy(heap);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(is_filled(blocks[i], 48, 2));
        free(blocks[i]);
    }
}
