/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics agree with the program's own count, and with each other. */
#include "support/queries.h"

#include <errno.h>

#define MOST_CLASSES 128
#define BLOCKS 1000

static void *blocks[BLOCKS];

static struct tcalloc_class_stats class_of(size_t size)
{
    struct tcalloc_class_stats classes[MOST_CLASSES];
    struct tcalloc_class_stats found = {0};
    size_t count = tcalloc_get_classes(classes, MOST_CLASSES, sizeof *classes);
    size_t live = 0;
    CHECK(count <= MOST_CLASSES && count == tcalloc_get_classes(NULL, 0, 0));
    for (const struct tcalloc_class_stats *row = classes; row < classes + count; row++) {
        size_t slabs = 0;
        for (size_t i = 0; i < COUNT_OF(row->fullness); i++)
            slabs += row->fullness[i];
        CHECK(slabs == row->slabs && (row == classes || row[-1].size < row->size));
        CHECK(!slabs || row->live_blocks + row->cached_blocks + row->free_blocks ==
                            row->slab_bytes / slabs / row->size * slabs);
        live += row->live_bytes;
        if (!found.size && row->size >= size)
            found = *row;
    }
    CHECK(live == stats_now().live);
    return found;
}

/* Each size leaves room for red zones in its class. */
SCENARIO(counts_by_class)
{
    static const size_t sizes[] = {961, 7300, 17000, 3 * MIB, 40 * MIB};
    for (const size_t *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        size_t count = *size < MIB ? BLOCKS : 3;
        size_t bytes = 0;
        struct tcalloc_class_stats before = class_of(*size);
        for (size_t i = 0; i < count; i++) {
            blocks[i] = malloc(*size);
            bytes += malloc_usable_size(blocks[i]);
        }
        struct tcalloc_class_stats full = class_of(*size);
        CHECK(full.live_blocks == before.live_blocks + count);
        CHECK(full.live_bytes == before.live_bytes + bytes || *size > MEDIUM_MAX);
        CHECK(full.fullness[4] + 2 >= full.slabs);
        for (size_t i = 0; i < count; i++) {
            if (i % 8)
                free(blocks[i]);
        }
        CHECK(class_of(*size).live_blocks == before.live_blocks + (count + 7) / 8);
        tcalloc_thread_flush();
        malloc_trim(0);
        struct tcalloc_class_stats sparse = class_of(*size);
        CHECK(sparse.fullness[0] + 2 >= sparse.slabs && !sparse.cached_blocks);
    }
}

SCENARIO(structs_can_grow)
{
    struct {
        struct tcalloc_stats known;
        size_t future;
    } newer;
    free(filled_block(100, 1));
    memset(&newer, 0xff, sizeof newer);
    CHECK(tcalloc_get_stats(&newer.known, sizeof(size_t)) == sizeof(size_t));
    CHECK(newer.known.live == stats_now().live && newer.known.cached == SIZE_MAX);
    CHECK(tcalloc_get_stats(&newer.known, sizeof newer) == sizeof newer.known);
    CHECK(newer.known.mapped == stats_now().mapped && newer.future == 0);

    struct tcalloc_class_stats older;
    memset(&older, 0xff, sizeof older);
    tcalloc_get_classes(&older, 2, sizeof(size_t));
    CHECK(older.size == 16 && older.live_blocks == 32 && older.live_bytes == SIZE_MAX);
}

static bool finished;

/* The first thread keeps taking every lock, which the others must run into. */
static void *inspect_or_churn(void *index)
{
    while (index && !__atomic_load_n(&finished, __ATOMIC_RELAXED))
        chain_free(chain_allocate(5000, MIB));
    if (index)
        return NULL;
    FILE *nowhere = fopen("/dev/null", "w");
    for (size_t contended = 0, round = 0; !contended || round < 50; round++) {
        struct tcalloc_arena_stats arenas[16];
        CHECK(tcalloc_print_stats(nowhere, TCALLOC_TEXT) == 0);
        size_t count = tcalloc_get_arenas(arenas, COUNT_OF(arenas), sizeof *arenas);
        for (size_t i = 0; i < count; i++) {
            CHECK(arenas[i].used <= arenas[i].mapped);
            contended += arenas[i].contended;
        }
    }
    fclose(nowhere);
    __atomic_store_n(&finished, true, __ATOMIC_RELAXED);
    return NULL;
}

SCENARIO(shows_contention)
{
    run_threads(4, inspect_or_churn);
}

SCENARIO(prints)
{
    chain_allocate(961, 961 * 1000);
    chain_allocate(3 * MIB, 6 * MIB);
    CHECK(tcalloc_print_stats(stdout, (enum tcalloc_format)parse_number(arguments[0])) == 0);
}

SCENARIO(print_fails)
{
    FILE *full = fopen("/dev/full", "w");
    CHECK(tcalloc_print_stats(full, TCALLOC_JSON) == ENOSPC);
    CHECK(tcalloc_print_stats(stdout, (enum tcalloc_format)(TCALLOC_PROMETHEUS + 1)) == EINVAL);
    CHECK(tcalloc_print_stats(NULL, TCALLOC_TEXT) == EINVAL);
    fclose(full);
}
