/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One random call on a slot. */
#include "heaps/slots.h"

/* Most are of a few classes, so that those outgrow the shared lanes. */
static size_t any_size(uint64_t *random)
{
    size_t choice = random_below(random, 64);
    if (!choice)
        return random_size(random, 14, 19);
    return choice < 32 ? random_size(random, 0, 14) : 700 + 800 * random_below(random, 3);
}

static void fill(struct slot *slot, void *block, size_t size, uint64_t *random)
{
    CHECK(block != NULL && is_aligned(block, 16) && ALLOC(malloc_usable_size)(block) >= size);
    CHECK(tcalloc_remaining_bytes(block) == ALLOC(malloc_usable_size)(block));
    slot->block = block;
    slot->size = size;
    slot->tag = random_next(random);
    stamp(block, size, slot->tag);
}

static void allocate(struct slot *slot, tcalloc_heap *heap, uint64_t *random)
{
    size_t size = any_size(random);
    size_t alignment = (size_t)1 << random_below(random, 16);
    size_t choice = random_below(random, 8);
    void *block = choice == 0   ? tcalloc_heap_calloc(heap, 1, size)
                  : choice == 1 ? tcalloc_heap_aligned_alloc(heap, alignment, size)
                                : tcalloc_heap_malloc(heap, size);
    CHECK(block && (choice != 0 || is_filled(block, size, 0)));
    CHECK(choice != 1 || is_aligned(block, alignment));
    slot->heap = heap;
    fill(slot, block, size, random);
}

static void resize(struct slot *slot, tcalloc_heap *heap, uint64_t *random)
{
    size_t size = random_below(random, 2) ? any_size(random) : slot->size + slot->size / 8 + 1;
    void *block =
        heap ? tcalloc_heap_realloc(heap, slot->block, size) : ALLOC(realloc)(slot->block, size);
    CHECK(block && has_stamp(block, slot->size, size < slot->size ? size : slot->size, slot->tag));
    slot->heap = heap ? heap : slot->heap;
    fill(slot, block, size, random);
}

void step(struct slot *slot, tcalloc_heap *heap, uint64_t *random)
{
    size_t choice = random_below(random, 8);
    if (!slot->block) {
        allocate(slot, heap, random);
        return;
    }
    CHECK(has_stamp(slot->block, slot->size, slot->size, slot->tag));
    if (choice < 2) {
        resize(slot, choice ? heap : NULL, random);
    } else if (choice < 4) {
        void *copy = tcalloc_should_move(slot->block) ? tcalloc_packed_copy(slot->block) : NULL;
        if (copy) {
            ALLOC(free)(slot->block);
            slot->block = copy;
        }
    } else {
        ALLOC(free)(slot->block);
        slot->block = NULL;
    }
}

void step_unless_taken(struct slot *slot, tcalloc_heap *heap, uint64_t *random)
{
    if (__atomic_exchange_n(&slot->taken, true, __ATOMIC_ACQUIRE))
        return;
    step(slot, heap, random);
    __atomic_store_n(&slot->taken, false, __ATOMIC_RELEASE);
}

void check_live_bytes(tcalloc_heap *heap, const struct slot *slots, size_t count)
{
    size_t live = 0;
    for (const struct slot *slot = slots; slot < slots + count; slot++) {
        if (slot->block && slot->heap == heap) {
            CHECK(has_stamp(slot->block, slot->size, slot->size, slot->tag));
            live += ALLOC(malloc_usable_size)(slot->block);
        }
    }
    CHECK(tcalloc_heap_live_bytes(heap) == live);
}
