/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A slab is purged with its shelf unlocked. The kernel's hook stands in for the threads that free,
 * refill, adopt, recast and purge in that time, so that a seed repeats one order of events.
 */
#include <errno.h>
#include <sys/mman.h>

#include "arena/pages.h"
#include "arena/shelf.h"
#include "span/audit.h"
#include "span/resident.h"
#include "sys/kernel.h"
#include "unit/suite.h"

HEAP_SUITE(meanwhile);

static const size_t SIZES[] = {208, 1024, 3072};

static struct block {
    unsigned char *start;
    size_t cls;
} out[40000];
static size_t out_count;
static struct tc_arena *arenas[2];
static uint64_t seed = 1;
static bool may_interrupt;
static size_t interruptions, recast_slabs;

/* The fill starts after the mark, which a block keeps while it is in a cache. */
static void take(struct tc_arena *arena, size_t cls, size_t count)
{
    for (void *block; count-- && out_count < COUNT_OF(out);) {
        take_blocks(arena, cls, &block, 1);
        memset((char *)block + TC_ALIGNMENT, (int)cls, tc_classes[cls].size - TC_ALIGNMENT);
        out[out_count++] = (struct block){block, cls};
    }
}

static void give_back(size_t index)
{
    struct block block = out[index];

    out[index] = out[--out_count];
    assert_true(is_filled(block.start + TC_ALIGNMENT, tc_classes[block.cls].size - TC_ALIGNMENT,
                          (unsigned char)block.cls));
    tc_arena_flush(NULL, block.cls, (void *[]){block.start}, 1);
}

/* Frees about so many in 16 of a slab's blocks, or of all blocks if there is no slab. */
static void thin_out(const struct tc_slab *slab, size_t sixteenths)
{
    for (size_t i = out_count; i--;) {
        if ((!slab || tc_slab_of(out[i].start) == slab) && random_below(&seed, 16) < sixteenths)
            give_back(i);
    }
}

static void take_at_random(size_t most_bytes)
{
    size_t size = SIZES[random_below(&seed, COUNT_OF(SIZES))];
    struct tc_arena *arena = arenas[random_below(&seed, COUNT_OF(arenas))];

    advance_clock(1);
    take(arena, tc_class_of(size), random_below(&seed, most_bytes / size));
}

static long interrupt(long number, long start, long size, long advice, long d, long e)
{
    if (number != SYS_madvise || advice != MADV_DONTNEED)
        return tc_syscall(number, start, size, advice, d, e, 0);
    const struct tc_slab *slab = tc_slab_of((void *)start);
    if (slab && may_interrupt && !random_below(&seed, 8)) {
        may_interrupt = false;
        interruptions++;
        recast_slabs += slab->survivors != NULL;
        thin_out(slab, 8 * random_below(&seed, 3));
        take_at_random(128 * KIB);
        if (!random_below(&seed, 16)) {
            purge_slabs();
            check_heap();
        }
        may_interrupt = true;
    }
    return random_below(&seed, 16) ? tc_syscall(number, start, size, advice, d, e, 0) : -EINVAL;
}

static void subtract_purged(struct tc_span *span, void *bytes)
{
    if (tc_span_state(span) == TC_SPAN_SLAB)
        *(size_t *)bytes -= tc_bytes_of_pages(span->purged_pages);
}

static void check_resident_count(void)
{
    size_t bytes = 0;

    tc_for_each_space (space)
        bytes += space->used + space->dirty;
    tc_spans_walk(subtract_purged, &bytes);
    assert_equal(tc_resident_bytes(), bytes);
}

Test(meanwhile, no_block_slab_or_byte_is_lost_to_work_that_interrupts_a_purge)
{
    if (tc_page_size > TC_PAGE)
        cr_skip_test("a slab has too few pages here");
    arenas[0] = tc_arenas;
    arenas[1] = second_arena();
    tc_memory_hook = interrupt;
    for (size_t round = 0; round < 30; round++) {
        take_at_random(4 * MIB);
        thin_out(NULL, 10);
        take_at_random(2 * MIB);
        thin_out(NULL, 8);
        may_interrupt = true;
        purge_slabs();
        may_interrupt = false;
        check_heap();
        check_resident_count();
    }
    thin_out(NULL, 16);
    tc_memory_hook = NULL;
    check_resident_count();
    tc_for_each_space (space)
        assert_equal(space->used, 0);
    assert_true(interruptions > 100 && recast_slabs > 10);
}

/* It takes more than it gives back, so the threads compete for each purged byte. */
static void *grow_and_shrink(void *unused)
{
    for (size_t i = 0; i < 100000; i++) {
        tc_resident_confirm(2 * TC_PAGE);
        size_t refaulted = tc_load_ordered(&tc_resident.refaulted);
        assert_ordered(refaulted, <=, tc_load_ordered(&tc_resident.purged));
        assert_true(tc_resident_reserve(TC_PAGE));
        tc_resident_remove(TC_PAGE);
    }
    return unused;
}

Test(meanwhile, threads_count_each_purged_byte_as_refaulted_only_once)
{
    run_threads(4, grow_and_shrink);
}
