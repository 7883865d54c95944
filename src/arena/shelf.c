/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shelf's lists and store. */
#include "arena/shelf.h"

#include <string.h>

void tc_shelf_unfile(struct tc_shelf *shelf, struct tc_slab *slab)
{
    if (slab->place < TC_SLAB_LISTS)
        cds_list_del(&slab->link);
    else if (slab->place == TC_SLAB_CURRENT)
        shelf->current = NULL;
    slab->place = TC_SLAB_FULL;
}

/* First in, first out: the longer a slab waits, the more free blocks it has gathered. */
void tc_shelf_file(struct tc_shelf *shelf, struct tc_slab *slab)
{
    size_t until;
    slab->place = tc_slab_place_for(slab->free, tc_classes[tc_slab_class(slab)].blocks, &until);
    slab->refile_at = (uint16_t)until;
    slab->idle = false;
    if (slab->place < TC_SLAB_LISTS)
        cds_list_add_tail(&slab->link, &shelf->lists[slab->place]);
}

struct tc_slab *tc_shelf_first(const struct tc_shelf *shelf)
{
    for (const struct cds_list_head *list = shelf->lists; list < shelf->lists + TC_SLAB_LISTS;
         list++) {
        if (list->next != list)
            return cds_list_entry(list->next, struct tc_slab, link);
    }
    return NULL;
}

bool tc_store_put(struct tc_arena *arena, size_t cls, void *const *blocks, size_t count)
{
    struct tc_store *store = &arena->shelves[cls].store;
    size_t bytes = count * tc_classes[cls].size;
    if (store->open && !store->blocks)
        store->blocks = tc_metadata_alloc(TC_STORE_BLOCKS * sizeof(void *));
    if (!store->open || !store->blocks || store->count + count > TC_STORE_BLOCKS ||
        arena->stored_bytes + bytes > TC_STORE_BYTES) {
        store->open = false;
        return false;
    }
    memcpy(store->blocks + store->count, blocks, count * sizeof *blocks);
    tc_raise(&store->count, (uint32_t)count);
    tc_raise(&arena->stored_bytes, bytes);
    return true;
}

size_t tc_store_take(struct tc_arena *arena, size_t cls, void **end, size_t wanted)
{
    struct tc_store *store = &arena->shelves[cls].store;
    size_t count = tc_min(store->count, wanted);
    if (count) {
        tc_lower(&store->count, (uint32_t)count);
        tc_lower(&arena->stored_bytes, count * tc_classes[cls].size);
        memcpy(end - count, store->blocks + store->count, count * sizeof *end);
    }
    return count;
}
