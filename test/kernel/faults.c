/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fixed workload in every tier, with each of its kernel memory calls failing in turn. */
#include <errno.h>

#include "kernel/kernel.h"
#include "kernel/sweep.h"
#include "support/scenario.h"

enum { SLOTS = 48, STEPS_PER_THREAD = 90, THREADS = 3, BURST = 700 };

static struct slot {
    void *block;
    size_t size;
    uint64_t tag;
} slots[SLOTS];

static uint64_t random_state = 1;
static size_t failures;
static size_t calls_swept[CALL_KINDS]; /* those before the recovery, when none is refused */

static void check_everything(void)
{
    tcalloc_check_heap();
    check_spaces();
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        CHECK(!slot->block || has_stamp(slot->block, slot->size, SIZE_MAX, slot->tag));
}

static bool was_served(const void *block)
{
    CHECK(block || (errno == ENOMEM && kernel_refusals() > 0));
    failures += !block;
    return block != NULL;
}

static size_t pick_size(void)
{
    size_t roll = random_below(&random_state, 16);

    if (roll < 2)
        return MEDIUM_MAX + random_size(&random_state, 20, 27);
    if (roll < 4)
        return random_size(&random_state, 20, 24);
    return roll < 9 ? random_size(&random_state, 14, 19) : random_size(&random_state, 3, 14);
}

static void *allocate(size_t size)
{
    size_t alignment = (size_t)64 << random_below(&random_state, 22);
    size_t edge = size < 8 * KIB ? size : 8 * KIB;
    char *block;

    switch (random_below(&random_state, 4)) {
    case 0:
        block = ALLOC(memalign)(alignment, size);
        CHECK(is_aligned(block, alignment));
        return block;
    case 1:
        block = ALLOC(calloc)(size, 1);
        CHECK(!block || (is_filled(block, edge, 0) && is_filled(block + size - edge, edge, 0)));
        return block;
    default:
        return ALLOC(malloc)(size);
    }
}

static void release(struct slot *slot)
{
    CHECK(has_stamp(slot->block, slot->size, SIZE_MAX, slot->tag));
    errno = EDOM;
    ALLOC(free)(slot->block);
    CHECK(errno == EDOM);
    *slot = (struct slot){0};
}

static void change(struct slot *slot)
{
    size_t roll = random_below(&random_state, 6);

    if (slot->block && roll < 2) {
        release(slot);
        return;
    }
    size_t size = !slot->block || roll == 2 ? pick_size()
                  : roll == 3               ? slot->size / 2 + 1
                                            : slot->size + slot->size / 2;
    errno = 0;
    void *block = slot->block ? ALLOC(realloc)(slot->block, size) : allocate(size);
    if (!was_served(block))
        return;
    CHECK(has_stamp(block, slot->size, size, slot->tag));
    *slot = (struct slot){block, size, random_next(&random_state)};
    stamp(block, size, slot->tag);
}

/* Leaves a few survivors for the trim to purge around. */
static void burst_and_trim(void)
{
    struct slot burst[BURST];
    size_t count = 0;

    for (void *block; count < BURST && was_served(block = ALLOC(malloc)(500)); count++) {
        burst[count] = (struct slot){block, 500, count};
        stamp(block, 500, count);
    }
    for (size_t i = 0; i < count; i++)
        if (i % 100)
            release(&burst[i]);
    ALLOC(malloc_trim)(0);
    for (size_t i = 0; i < count; i += 100)
        release(&burst[i]);
}

static void *work(void *unused)
{
    for (size_t step = 0; step < STEPS_PER_THREAD; step++) {
        size_t before = kernel_refusals();
        change(&slots[random_below(&random_state, SLOTS)]);
        if (!before && kernel_refusals())
            check_everything();
    }
    burst_and_trim();
    check_everything();
    return unused;
}

/* Once the kernel serves calls again, so must the heap, and nothing may have been lost. */
static void recover(void)
{
    kernel_refuse(0, 0);
    for (const size_t *size = tier_sizes; *size; size++) {
        void *block = ALLOC(malloc)(*size);
        CHECK(block != NULL);
        stamp(block, *size, 1);
        ALLOC(free)(block);
    }
    check_everything();
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->block)
            release(slot);
    ALLOC(malloc_trim)(0);
    struct mallinfo2 info = ALLOC(mallinfo2)();
    CHECK(info.uordblks == 0 && info.hblkhd == 0);
}

static void run_workload(void)
{
    work(NULL);
    for (size_t i = 1; i < THREADS; i++)
        run_in_thread(work, NULL);
    for (enum kernel_call kind = 0; kind < CALL_KINDS; kind++)
        calls_swept[kind] = kernel_calls(kind);
    recover();
}

/* usage: refuses_in_turn CALLS_REFUSED STRIDE */
SCENARIO(refuses_in_turn)
{
    size_t n = refuse_in_turn(parse_number(arguments[0]), parse_number(arguments[1]), run_workload);

    run_workload();
    CHECK(failures == 0);
    for (enum kernel_call kind = 0; kind < CALL_MOVE; kind++)
        CHECK(calls_swept[kind] > 0 && n > calls_swept[kind]);
}

SCENARIO(starts_without_memory)
{
    run_workload();
    CHECK(failures > 0);
}
