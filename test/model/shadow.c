/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes each call through a function picked at random, and checks the result. */
#include "model/shadow.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"

/*
 * Ownership is one bit per 16 bytes, in leaves that are mapped on demand. It needs no lock, so
 * it neither hides the allocator's races nor gets in the way of fork.
 */
enum { GRAIN_BITS = 4, LEAF_BITS = 30, ADDRESS_BITS = 48 };
#define LEAF_BYTES ((size_t)1 << (LEAF_BITS - GRAIN_BITS - 3))
#define NO_SIZED_FREE SIZE_MAX

typedef _Atomic uint64_t bitmap_word;
static bitmap_word *_Atomic leaves[(size_t)1 << (ADDRESS_BITS - LEAF_BITS)];

static bitmap_word *word_for(uintptr_t grain)
{
    bitmap_word *_Atomic *root = &leaves[grain >> (LEAF_BITS - GRAIN_BITS)];
    bitmap_word *leaf = atomic_load(root);

    if (!leaf) {
        bitmap_word *fresh =
            mmap(NULL, LEAF_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(fresh != MAP_FAILED);
        if (atomic_compare_exchange_strong(root, &leaf, fresh))
            leaf = fresh;
        else
            munmap(fresh, LEAF_BYTES);
    }
    return &leaf[grain / 64 % (LEAF_BYTES / sizeof *leaf)];
}

static void set_owned(const struct shadow *record, bool owned)
{
    uintptr_t grain = (uintptr_t)record->block >> GRAIN_BITS;
    uintptr_t end = ((uintptr_t)record->block + record->usable + 15) >> GRAIN_BITS;

    for (; grain < end; grain = (grain | 63) + 1) {
        uint64_t mask = UINT64_MAX << grain % 64;
        if (end <= (grain | 63))
            mask &= ~(UINT64_MAX << end % 64);
        uint64_t before = atomic_fetch_xor_explicit(word_for(grain), mask, memory_order_relaxed);
        bool overlaps_a_live_block = (before & mask) != (owned ? 0 : mask);
        CHECK(!overlaps_a_live_block);
    }
}

static void adopt(struct shadow *record, void *block, size_t size, uint64_t *random)
{
    CHECK(block != NULL && is_aligned(block, 16));
    record->block = block;
    record->size = size;
    record->usable = ALLOC(malloc_usable_size)(block);
    record->tag = random_next(random);
    CHECK_AT_MOST(size, record->usable);
    set_owned(record, true);
    stamp(block, record->usable, record->tag);
}

static void disown(const struct shadow *record)
{
    CHECK(has_stamp(record->block, record->usable, record->usable, record->tag));
    CHECK(ALLOC(malloc_usable_size)(record->block) == record->usable);
    set_owned(record, false);
}

static void *allocate_aligned(struct shadow *record, size_t size, uint64_t *random)
{
    size_t alignment = (size_t)8 << random_below(random, random_below(random, 16) ? 10 : 20);
    void *block = NULL;

    record->alignment = NO_SIZED_FREE;
    switch (random_below(random, 5)) {
    case 0:
        block = ALLOC(aligned_alloc)(alignment, size);
        record->alignment = alignment;
        break;
    case 1:
        block = ALLOC(memalign)(alignment, size);
        break;
    case 2:
        CHECK(ALLOC(posix_memalign)(&block, alignment, size) == 0);
        break;
    default:
        block = random_below(random, 2) ? ALLOC(valloc)(size) : ALLOC(pvalloc)(size);
        alignment = page_size();
    }
    CHECK(is_aligned(block, alignment));
    return block;
}

/* Reading all of a huge block would take the run's whole time. */
static void *allocate_zeroed(size_t size)
{
    char *block = ALLOC(calloc)(size, 1);
    size_t edge = size < 256 * KIB ? size : 256 * KIB;

    CHECK(block && is_filled(block, edge, 0) && is_filled(block + size - edge, edge, 0));
    return block;
}

void shadow_allocate(struct shadow *record, size_t size, uint64_t *random)
{
    void *block;

    record->alignment = 0;
    switch (random_below(random, 8)) {
    case 0:
        block = allocate_aligned(record, size, random);
        break;
    case 1:
        block = allocate_zeroed(size);
        break;
    case 2:
        block = ALLOC(realloc)(NULL, size);
        break;
    default:
        block = ALLOC(malloc)(size);
    }
    adopt(record, block, size, random);
}

void shadow_resize(struct shadow *record, size_t size, uint64_t *random)
{
    disown(record);
    void *block = random_below(random, 4) ? ALLOC(realloc)(record->block, size)
                                          : ALLOC(reallocarray)(record->block, 1, size);
    CHECK(block != NULL && has_stamp(block, record->usable, size, record->tag));
    record->alignment = 0;
    adopt(record, block, size, random);
}

void shadow_free(struct shadow *record, uint64_t *random)
{
    size_t choice = random_below(random, 8);

    disown(record);
    errno = EDOM;
    if (choice == 0)
        CHECK(ALLOC(realloc)(record->block, 0) == NULL);
    else if (choice > 3 || record->alignment == NO_SIZED_FREE)
        ALLOC(free)(record->block);
    else if (record->alignment)
        ALLOC(free_aligned_sized)(record->block, record->alignment, record->size);
    else
        ALLOC(free_sized)(record->block, record->size);
    CHECK(choice == 0 || errno == EDOM);
    record->block = NULL;
}
