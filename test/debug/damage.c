/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Damage at every position of real blocks, and what the reports say of it. */
#include "debug/catch.h"

/* Both sides of each step of the inline path, and each remainder of the vector loops. */
static const size_t SIZES[] = {0,   1,   7,   8,   15,  16,  17,  33,  64,   65,    127,  128,
                               129, 160, 191, 224, 255, 256, 257, 599, 4099, 16361, 16391};
static const size_t ALIGNMENTS[] = {16, 32, 4096, 64 * KIB};

static void *free_it(void *block)
{
    free(block);
    return NULL;
}

static void check_stale_write(size_t size, size_t offset)
{
    char *block = opaque(malloc(size));

    free(opaque(block));
    block[offset] ^= 1;
    free(malloc(size));
    CHECK(caught(TCALLOC_WRITE_AFTER_FREE, block, size, (ptrdiff_t)offset));
}

/* With quarantine=1, each freed block stays until the next is freed. */
SCENARIO(every_freed_byte)
{
    catch_reports();
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        for (size_t offset = 0; offset < SIZES[i] + 8; offset++)
            check_stale_write(SIZES[i], offset);
    }
}

/* Blocks of 20,000 bytes are huge under a low mmap threshold, and small enough to go through. */
SCENARIO(every_freed_huge_byte)
{
    const size_t size = 20005;

    catch_reports();
    CHECK(mallopt(M_MMAP_THRESHOLD, 17000) == 1);
    void *sample = malloc(size);
    CHECK(mallinfo2().hblks == 1);
    free(sample);
    for (size_t offset = 0; offset < size; offset++)
        check_stale_write(size, offset);
}

static void check_zones(size_t size, size_t alignment, bool from_a_thread)
{
    for (ptrdiff_t distance = -16; distance<8; distance += size> MIB ? 8 : 1) {
        ptrdiff_t offset = distance < 0 ? distance : (ptrdiff_t)size + distance;
        char *block = opaque(memalign(alignment, size));

        CHECK(is_aligned(block, alignment) && malloc_usable_size(block) == size);
        block[offset] ^= 1;
        if (from_a_thread)
            run_in_thread(free_it, block);
        else
            free(opaque(block));
        CHECK(caught(distance < 0 ? TCALLOC_UNDERFLOW : TCALLOC_OVERFLOW, block, size, offset));
    }
}

SCENARIO(every_zone_byte)
{
    catch_reports();
    for (size_t a = 0; a < COUNT_OF(ALIGNMENTS); a++) {
        for (size_t i = 0; i < COUNT_OF(SIZES); i++)
            check_zones(SIZES[i], ALIGNMENTS[a], false);
    }
    check_zones(100, 16, true);
    check_zones(100000, 64, true);
    check_zones(MEDIUM_MAX + 1, 16, true);
}

SCENARIO(zones_follow_realloc)
{
    char *block = NULL;

    catch_reports();
    for (size_t size = 1, old = 0; size < 300000; old = size, size += size / 16 + 1) {
        block = opaque(realloc(block, size));
        CHECK(is_filled(block, old, 1) && is_filled(block + old, size - old, 0xcb));
        memset(block, 1, size + 1);
        tcalloc_check_heap();
        CHECK(caught(TCALLOC_OVERFLOW, block, size, (ptrdiff_t)size));
    }
}

/* The overflow runs through many neighbours, and every one keeps its size and its identity. */
SCENARIO(long_overflow)
{
    static char *blocks[200];

    catch_reports();
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = opaque(malloc(1000));
    char *first = blocks[100];
    memset(first, 0x41, 6000);
    free(opaque(first));
    CHECK(caught(TCALLOC_OVERFLOW, first, 1000, 1000));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(i == 100 || malloc_usable_size(blocks[i]) == 1000);
    tcalloc_check_heap();
    count_caught();
}

SCENARIO(new_fills)
{
    for (size_t size = 1; size <= 1025; size++) {
        void *block = opaque(malloc(size));

        CHECK(is_filled(block, size, (int)parse_number(arguments[0])));
        free(memset(block, 1, size));
        CHECK(is_filled(opaque(block), size, (int)parse_number(arguments[1])));
    }
}

/* With quarantine=1, so that the next block has held the fill. The zones shift each boundary. */
SCENARIO(calloc_over_the_fill)
{
    for (size_t size = 0; size < 300 * KIB; size += size < 17 * KIB ? 1 : KIB - 8) {
        void *block = opaque(calloc(1, size));

        CHECK(is_filled(block, size, 0));
        free(block);
    }
}

/* The heap's own block starts there, and the fast paths must not take it. */
SCENARIO(pointer_before_block)
{
    catch_reports();
    for (const size_t *size = tier_sizes; *size; size++) {
        char *block = opaque(malloc(*size));

        free(opaque(block - 16));
        CHECK(caught(TCALLOC_INVALID_POINTER, block, *size, -16));
        free(block);
    }
    CHECK(count_caught() == 0);
}

SCENARIO(size_off_by_one)
{
    catch_reports();
    for (const size_t *size = tier_sizes; *size; size++) {
        char *block = malloc(*size);

        free_sized(opaque(block), *size - 1);
        CHECK(caught(TCALLOC_INVALID_SIZE, block, *size, 0));
    }
}

static pthread_barrier_t together;
static void *contested;
enum { CONTESTS = 2000 };

static void *free_contested(void *index)
{
    for (int round = 0; round < CONTESTS; round++) {
        if (!index)
            contested = malloc(64);
        pthread_barrier_wait(&together);
        free(contested);
        pthread_barrier_wait(&together);
    }
    return NULL;
}

SCENARIO(frees_at_one_instant)
{
    catch_reports();
    pthread_barrier_init(&together, NULL, 2);
    run_threads(2, free_contested);
    CHECK(count_caught() == CONTESTS);
}
