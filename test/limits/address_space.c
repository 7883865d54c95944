/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Life under an RLIMIT_AS of 256 MiB, which the caller sets so that start-up meets it too. */
#include <errno.h>

#include "support/scenario.h"

#pragma weak tcalloc_heap_create
#pragma weak tcalloc_heap_malloc

#define LIMIT (256 * MIB)

static void *exhaust_then_allocate_one_block(void *size)
{
    void *chain = NULL;

    CHECK_AT_MOST(LIMIT * 3 / 4, chain_exhaust(&chain, (size_t)size, LIMIT));
    tcalloc_check_heap();
    chain_free(chain);
    free(filled_block(LIMIT * 3 / 4, 1));
    tcalloc_check_heap();
    return NULL;
}

SCENARIO(fills_address_space)
{
    exhaust_then_allocate_one_block((void *)parse_number(arguments[0]));
}

/* Each thread has another arena and another size, so it lives on what the last one freed. */
SCENARIO(fills_address_space_in_turns)
{
    for (size_t size = 100; size < MEDIUM_MAX; size *= 40)
        run_in_thread(exhaust_then_allocate_one_block, (void *)size);
}

static pthread_barrier_t exhausted;

/* There is no room for this thread's cache, yet its calls must work or fail cleanly. */
static void *first_call_without_memory(void *block)
{
    pthread_barrier_wait(&exhausted);
    errno = 0;
    CHECK(malloc(MIB) == NULL && errno == ENOMEM);
    errno = EDOM;
    free(block);
    CHECK(errno == EDOM);
    return NULL;
}

SCENARIO(runs_on_with_nothing_left)
{
    void *chain = NULL;
    void *kept = filled_block(1000, 7);

    pthread_barrier_init(&exhausted, NULL, 2);
    pthread_t late = start_thread(first_call_without_memory, filled_block(100, 1));
    for (size_t size = 16 * MIB; size >= 16; size /= 2)
        chain_exhaust(&chain, size, LIMIT);
    pthread_barrier_wait(&exhausted);
    join_thread(late);

    errno = 0;
    CHECK(realloc(opaque(kept), MIB) == NULL && errno == ENOMEM);
    CHECK(is_filled(kept, 1000, 7));
    CHECK(calloc(1, MIB) == NULL && memalign(MIB, MIB) == NULL);
    tcalloc_check_heap();
    chain_free(chain);
    free(filled_block(64 * MIB, 1));
}

SCENARIO(shrinks_with_nothing_left)
{
    void *chain = NULL;
    void *large = filled_block(8 * MIB, 7);

    for (size_t size = 16 * MIB; size >= 16; size /= 2)
        chain_exhaust(&chain, size, LIMIT);
    void *small = realloc(large, 3000);
    CHECK(small != NULL && is_filled(small, 3000, 7));
    free(filled_block(4 * MIB, 1));
    free_sized(small, 3000);
    chain_free(chain);
}

/* With an argument, the blocks are in a heap of their own. */
SCENARIO(shrinks_every_size_with_nothing_left)
{
    static const size_t sizes[] = {200, 8000, SMALL_MAX, 20000, MIB};
    tcalloc_heap *heap = arguments[0] ? tcalloc_heap_create() : NULL;
    void *blocks[COUNT_OF(sizes)];
    void *chain = NULL;

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        blocks[i] = memset(heap ? tcalloc_heap_malloc(heap, sizes[i]) : malloc(sizes[i]), 7, 100);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t size = 16 * MIB; size >= 16; size /= 2)
            chain_exhaust(&chain, size, LIMIT);
        chain_exhaust(&chain, 100, LIMIT);
        while (heap && tcalloc_heap_malloc(heap, 100))
            continue;
        errno = EDOM;
        blocks[i] = realloc(blocks[i], 100);
        CHECK(blocks[i] != NULL && errno == EDOM && is_filled(blocks[i], 100, 7));
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        free_sized(blocks[i], 100);
    tcalloc_check_heap();
}
