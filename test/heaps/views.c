/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the statistics, the walk, the bounds, the profile and the leak check see user heaps. */
#include "heaps/heaps.h"

enum { BLOCKS = 3000 };
static void *blocks[BLOCKS];

/* Every third place is left free. */
static tcalloc_heap *mixed_heap(void)
{
    uint64_t random = 1;
    tcalloc_heap *heap = new_heap();
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled_in(heap, random_size(&random, 3, i % 50 ? 12 : 18), 1);
    for (size_t i = 0; i < BLOCKS; i += 3) {
        free(blocks[i]);
        blocks[i] = NULL;
    }
    return heap;
}

static size_t live_by_class(void)
{
    static struct tcalloc_class_stats classes[200];
    size_t count = tcalloc_get_classes(classes, COUNT_OF(classes), sizeof *classes);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += classes[i].live_bytes;
    return bytes;
}

SCENARIO(statistics_count_its_blocks)
{
    size_t before = stats_now().live;
    tcalloc_heap *heap = mixed_heap();
    struct tcalloc_stats now = stats_now();
    CHECK(now.live == before + tcalloc_heap_live_bytes(heap) && now.live == live_by_class());
    CHECK(now.mapped == now.live + now.cached + now.slab_free + now.dirty + now.clean);
    tcalloc_heap_destroy(heap);
    CHECK(stats_now().live == before);
}

struct tally {
    const char *last;
    size_t bytes;
};

static int count_if_ours(const struct tcalloc_block *block, void *context)
{
    struct tally *tally = context;
    CHECK((const char *)block->address > tally->last);
    tally->last = block->address;
    CHECK(block->size == malloc_usable_size(block->address));
    for (size_t i = 0; i < BLOCKS; i++)
        tally->bytes += blocks[i] == block->address ? block->size : 0;
    return 0;
}

SCENARIO(the_walk_visits_its_blocks)
{
    tcalloc_heap *heap = mixed_heap();
    struct tally tally = {0};
    CHECK(tcalloc_heap_walk(count_if_ours, &tally) == 0);
    CHECK(tally.bytes == tcalloc_heap_live_bytes(heap));
    tcalloc_heap_destroy(heap);
    tally = (struct tally){0};
    CHECK(tcalloc_heap_walk(count_if_ours, &tally) == 0 && tally.bytes == 0);
}

SCENARIO(bounds_are_exact)
{
    tcalloc_heap *heap = mixed_heap();
    for (size_t i = 0; i < BLOCKS; i++) {
        size_t size = malloc_usable_size(blocks[i]);
        for (size_t offset = 0; offset < size; offset += 1 + (size - offset) / 2)
            CHECK(tcalloc_remaining_bytes((char *)blocks[i] + offset) == size - offset);
    }
    tcalloc_heap_destroy(heap);
}

/* One profile with 4,000,000 live bytes, and then one with none. */
SCENARIO(profiled)
{
    tcalloc_heap *heap = new_heap();
    for (int i = 0; i < 10000; i++)
        filled_in(heap, i % 100 ? 200 : 20200, 1);
    CHECK(tcalloc_profile_dump() == 0);
    tcalloc_heap_destroy(heap);
    CHECK(tcalloc_profile_dump() == 0);
}

static tcalloc_heap *lasting_heap;
static void **holder;

static void *make_and_lose(void *argument)
{
    tcalloc_debug_begin();
    *holder = filled_block(111, 1);
    filled_in(lasting_heap, 222, 1);
    tcalloc_debug_end();
    return argument;
}

/* A block from before debug mode keeps another alive, until its heap goes. */
SCENARIO(leaks)
{
    lasting_heap = new_heap();
    holder = filled_in(lasting_heap, 64, 0);
    run_in_thread(make_and_lose, NULL);
    CHECK(tcalloc_check_leaks() == 1);
    tcalloc_heap_destroy(lasting_heap);
    CHECK(tcalloc_check_leaks() == 1);
}
