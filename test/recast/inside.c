/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* States that a recast slab passes through too quickly to be caught in. */
#include "arena/entries.h"
#include "arena/recast.h"
#include "support/scenario.h"

enum { OLD_SIZE = 48, NEW_SIZE = 208, ZONES = 24, BLOCKS = 1 << 16, SURVIVOR_SPACING = 256 };

/*
 * When its last survivor goes, a slab shows that before its entry in the slab map has the new key.
 * Another thread may make a debug block in between.
 */
SCENARIO(makes_a_debug_block_as_the_last_survivor_goes)
{
    static char *blocks[BLOCKS];
    char *block;

    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = ALLOC(malloc)(OLD_SIZE);
    for (size_t i = 0; i < BLOCKS; i++) {
        if (i % SURVIVOR_SPACING)
            ALLOC(free)(blocks[i]);
    }
    for (size_t i = 0; !tc_slab_of(block = ALLOC(malloc)(NEW_SIZE))->survivors; i++)
        CHECK(i < BLOCKS);
    struct tc_slab *slab = tc_slab_of(block);
    struct tc_slab_entry *entry = tc_slab_map_entry(block);
    struct tc_slab_entry while_recast = *entry;
    for (size_t i = 0; i < BLOCKS; i += SURVIVOR_SPACING)
        ALLOC(free)(blocks[i]);
    tcalloc_thread_flush();
    CHECK(!slab->survivors && entry->slab == slab && entry->key != while_recast.key);

    *entry = while_recast;
    tcalloc_debug_begin();
    for (size_t i = 0; tc_slab_of(block = ALLOC(malloc)(NEW_SIZE - ZONES)) != slab; i++)
        CHECK(i < BLOCKS);
    tc_entries_update(slab, slab);
    ALLOC(free)(block);
    tcalloc_check_heap();
}
