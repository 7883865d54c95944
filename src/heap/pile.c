/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pile's chunks, each of which is a mapping. */
#include "heap/pile.h"

#include "base/atomic.h"
#include "sys/memory.h"

#include <string.h>

#define CHUNK_SIZE TC_MAX_PAGE_SIZE

struct tc_pile_chunk {
    struct tc_pile_chunk *older;
    size_t used; /* bytes of `items` */
    char items[];
};

bool tc_pile_push(struct tc_pile *pile, const void *item, size_t size)
{
    struct tc_pile_chunk *chunk = pile->newest;
    if (!chunk || sizeof *chunk + chunk->used + size > CHUNK_SIZE) {
        chunk = (struct tc_pile_chunk *)tc_memory_map(CHUNK_SIZE);
        if (!chunk)
            return false;
        chunk->older = pile->newest;
        tc_store_release(&pile->newest, chunk);
    }
    memcpy(chunk->items + chunk->used, item, size);
    tc_store_release(&chunk->used, chunk->used + size);
    return true;
}

bool tc_pile_pop(struct tc_pile *pile, void *item, size_t size)
{
    struct tc_pile_chunk *chunk;
    while ((chunk = pile->newest) && !chunk->used) {
        tc_store(&pile->newest, chunk->older);
        tc_memory_unmap((char *)chunk, CHUNK_SIZE);
    }
    if (!chunk)
        return false;
    tc_store(&chunk->used, chunk->used - size);
    memcpy(item, chunk->items + chunk->used, size);
    return true;
}
