/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A heap in which generations of blocks, each of another size, have left a few survivors.
 *
 * The arguments are "STATE SIZE SIZE...", with each size that of a class. STATE is one of:
 *   mixed      as the last generation left it
 *   trimmed    with pages purged inside the slab
 *   outlived   with all earlier generations freed, so that the slab is ordinary again
 */
#ifndef TEST_RECAST_SCENE_H
#define TEST_RECAST_SCENE_H

#include "recast/weak.h"
#include "support/scenario.h"

/* Slabs are aligned to this, so two small blocks in one unit are in one slab. */
#define UNIT (64 * KIB)

struct held {
    char *start; /* NULL once it has been freed */
    size_t size;
};

extern struct scene {
    struct held blocks[1 << 14]; /* each is stamped with its own address */
    size_t count;
    size_t newest_size;
    char *unit; /* it has held at least two blocks of every generation at once */
} scene;

#define for_each_held(block)                                                                    \
    for (struct held * (block) = scene.blocks; (block) < scene.blocks + scene.count; (block)++) \
        if ((block)->start)

void scene_build(char **arguments);
bool is_in_unit(const struct held *block);

/* Checks the block's stamp, and frees it. */
void scene_free(struct held *block);
/* Does that for all, and checks the heap before and after. */
void scene_end(void);

/* Runs `misuse`, which must abort, and returns what it reported. The program then carries on. */
const char *report_of(void (*misuse)(char *pointer, size_t size), char *pointer, size_t size);

#endif
