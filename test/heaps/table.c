/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A large table loses nine entries in ten, and is compacted by the example in docs/heaps.md. */
#include "heaps/heaps.h"

size_t compact(void **table, size_t count);

enum { TABLE_BYTES = 96 << 20, MOST_ENTRIES = 800000 };

static void *table[MOST_ENTRIES];
static size_t count, threads, least, most;
static tcalloc_heap *heap;
static pthread_barrier_t all_started;

static size_t size_of(size_t entry)
{
    uint64_t random = entry;
    return least + random_below(&random, most - least + 1);
}

/* Threads that are alive together get an arena each. */
static void *fill_share(void *index)
{
    free(malloc(1));
    pthread_barrier_wait(&all_started);
    for (size_t i = (size_t)index; i < count; i += threads) {
        table[i] = heap ? tcalloc_heap_malloc(heap, size_of(i)) : malloc(size_of(i));
        CHECK(table[i] != NULL);
        stamp(table[i], size_of(i), i);
    }
    pthread_barrier_wait(&all_started);
    return NULL;
}

/* The records of slabs that have gone stay, for the next to use. */
static size_t resident_in_blocks(void)
{
    struct tcalloc_footprint footprint;
    CHECK(tcalloc_get_footprint(&footprint, sizeof footprint) == sizeof footprint);
    return footprint.resident - footprint.metadata;
}

/* LEAST MOST THREADS [heap] */
SCENARIO(shrinks)
{
    uint64_t random = 1;
    least = parse_number(arguments[0]);
    most = parse_number(arguments[1]);
    threads = parse_number(arguments[2]);
    heap = arguments[3] ? new_heap() : NULL;
    count = TABLE_BYTES / ((least + most) / 2);
    CHECK(count <= MOST_ENTRIES && pthread_barrier_init(&all_started, NULL, threads) == 0);
    run_threads(threads, fill_share);
    for (size_t i = 0; i < count; i++) {
        if (random_below(&random, 10)) {
            free(table[i]);
            table[i] = NULL;
        }
    }
    tcalloc_thread_flush();
    malloc_trim(0);
    size_t live = stats_now().live;
    CHECK(resident_in_blocks() > live / 10 * 13);

    size_t moves = compact(table, count);
    CHECK_AT_MOST(resident_in_blocks(), live / 10 * 12);
    CHECK_AT_MOST(moves, count / 10 * 2);
    CHECK(stats_now().live == live);
    for (size_t i = 0; i < count; i++) {
        CHECK(!tcalloc_should_move(table[i]) && !tcalloc_packed_copy(table[i]));
        CHECK(!table[i] || has_stamp(table[i], size_of(i), size_of(i), i));
    }
    tcalloc_check_heap();
    if (heap) {
        live -= tcalloc_heap_live_bytes(heap);
        tcalloc_heap_destroy(heap);
        CHECK(stats_now().live == live && live < 64 * KIB);
    }
}

/* Blocks of an earlier size survive in slabs that were recast for a later one. */
SCENARIO(shrinks_after_recasts)
{
    uint64_t random = 1;
    for (size_t size = 160; size < 1000; size *= 2) {
        size_t first = count;
        for (; count < first + 32 * MIB / size; count++)
            table[count] = filled_block(size, 1);
        for (size_t i = first; i < count; i++) {
            if (random_below(&random, 10)) {
                free(table[i]);
                table[i] = NULL;
            }
        }
    }
    compact(table, count);
    CHECK_AT_MOST(resident_in_blocks(), stats_now().live / 10 * 12);
    for (size_t i = 0; i < count; i++)
        CHECK(!table[i] || is_filled(table[i], 160, 1));
    tcalloc_check_heap();
}

/* Optional argument: "heap". Each slab also has a block that is not in the table, and so stays. */
SCENARIO(ends_beside_blocks_that_stay)
{
    enum { SIZE = 4096, BLOCKS = 1600, APART = 16 };
    heap = arguments[0] ? new_heap() : NULL;
    for (count = 0; count < BLOCKS; count++)
        table[count] = heap ? tcalloc_heap_malloc(heap, SIZE) : malloc(SIZE);
    for (size_t i = 0; i < count; i++) {
        if (i % APART > 1)
            free(table[i]);
        if (i % APART != 1)
            table[i] = NULL;
    }
    malloc_trim(0);
    CHECK_AT_MOST(compact(table, count), (size_t)2 * BLOCKS / APART);
    CHECK(compact(table, count) == 0);
}

/* A copy that had to skip to its alignment would leave its slab with room, and then move on. */
SCENARIO(large_blocks_fill_their_slabs)
{
    for (size_t size = SMALL_MAX / 2; size <= SMALL_MAX; size *= 2) {
        heap = new_heap();
        for (size_t i = 0; i < 200; i++) {
            void *block = filled_in(heap, size, 1);
            bool in_mixed_slab = i * size < 512 * KIB;
            CHECK(in_mixed_slab || is_aligned(block, size));
            filled_in(heap, 20 * KIB, 1); /* so that slabs could start at any page */
        }
        tcalloc_heap_destroy(heap);
    }
}

SCENARIO(full_slabs_and_large_blocks_stay)
{
    for (count = 0; count < 20000; count++)
        table[count] = filled_block(count % 100 ? 100 : 20000, 1);
    CHECK(compact(table, count) == 0);
    for (size_t i = 0; i < count; i++)
        free(table[i]);
}

SCENARIO(copies_stay_aligned)
{
    heap = arguments[0] ? new_heap() : NULL;
    for (count = 0; count < 20000; count++)
        table[count] = heap ? tcalloc_heap_aligned_alloc(heap, 256, 600) : aligned_alloc(256, 600);
    for (size_t i = 0; i < count; i += 2) {
        free(table[i]);
        table[i] = NULL;
    }
    CHECK(compact(table, count) > 0);
    for (size_t i = 1; i < count; i += 2)
        free_aligned_sized(table[i], 256, 600);
}
