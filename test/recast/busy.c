/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Users free, resize and measure a few long-lived blocks, while other threads have the slabs of
 * those blocks recast and purged. The run does not end until enough survivors have been seen.
 *
 * usage: busy SEED MILLISECONDS [fork] [stall]
 *
 * "stall" holds the users up at arbitrary instructions.
 */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"
#include "support/stall.h"

enum { USERS = 3, MAKERS = 2, SLOTS = 1024, MOST_IN_WAVE = 8192, CHILD_STEPS = 2000 };
enum { USES_IN_BURST = 256, LEAST_SURVIVORS = 200, MOST_OVERTIME_MS = 120000 };
#define WAVE_BYTES (2 * MIB)
#define UNIT (64 * KIB)
/* So far apart, on average, that whole pages between the blocks that stay are free. */
#define SPACING (24 * KIB)

/* Many divide each other, so a survivor often starts where a block of the new class would. */
static const size_t SIZES[] = {16, 48, 64, 96, 128, 256, 384, 512, 1024, 2048, 4096, 7168, 13312};

struct held {
    char *start;
    size_t size, usable; /* all that is usable is stamped */
    uint64_t tag;
};

static struct slot {
    atomic_bool taken;
    _Atomic(uintptr_t) unit; /* of the block, for threads that have not taken the slot */
    struct held block;
} slots[SLOTS];

static uint64_t seed, duration;
static bool forking, stalling;
static atomic_bool stop;
static atomic_size_t survivors;

static bool take(struct slot *slot)
{
    return !atomic_exchange_explicit(&slot->taken, true, memory_order_acquire);
}

static void put_back(struct slot *slot)
{
    atomic_store_explicit(&slot->unit, (uintptr_t)slot->block.start / UNIT, memory_order_relaxed);
    atomic_store_explicit(&slot->taken, false, memory_order_release);
}

static bool is_running(void)
{
    return !atomic_load_explicit(&stop, memory_order_relaxed);
}

static size_t any_size(uint64_t *random)
{
    return SIZES[random_below(random, COUNT_OF(SIZES))];
}

static struct held hold(char *start, size_t size, uint64_t *random)
{
    CHECK(start != NULL);
    struct held block = {start, size, ALLOC(malloc_usable_size)(start), random_next(random)};
    CHECK_AT_MOST(size, block.usable);
    stamp(start, block.usable, block.tag);
    return block;
}

static struct held allocate(size_t size, uint64_t *random)
{
    bool zeroed = random_below(random, 4) == 0;
    char *start = zeroed ? ALLOC(calloc)(1, size) : ALLOC(malloc)(size);

    CHECK(start && (!zeroed || is_filled(start, size, 0)));
    return hold(start, size, random);
}

static void release(struct held *block, uint64_t *random)
{
    if (!block->start)
        return;
    CHECK(has_stamp(block->start, block->usable, block->usable, block->tag));
    if (random_below(random, 4))
        ALLOC(free)(block->start);
    else
        ALLOC(free_sized)(block->start, block->size);
    block->start = NULL;
}

static void resize(struct held *block, size_t size, uint64_t *random)
{
    char *start = ALLOC(realloc)(block->start, size);
    size_t kept = size < block->usable ? size : block->usable;

    CHECK(start && has_stamp(start, block->usable, kept, block->tag));
    *block = hold(start, size, random);
}

/* Most uses leave the block where it is, so that it lives to see several recasts. */
static void use(struct held *block, uint64_t *random)
{
    size_t choice = random_below(random, 256);

    if (choice == 0) {
        release(block, random);
    } else if (choice == 1) {
        release(block, random);
        *block = allocate(any_size(random), random);
    } else if (choice == 2) {
        resize(block, random_below(random, 8) ? any_size(random) : 40 * KIB, random);
    } else if (choice < 32) {
        resize(block, block->size, random);
    } else {
        for (int i = 0; i < 8; i++)
            CHECK(ALLOC(malloc_usable_size)(block->start) == block->usable);
    }
}

static void use_some(size_t count, uint64_t *random)
{
    while (count--) {
        struct slot *slot = &slots[random_below(random, SLOTS)];
        if (take(slot)) {
            if (slot->block.start)
                use(&slot->block, random);
            put_back(slot);
        }
    }
}

static void be_a_user(uint64_t *random)
{
    stalls_begin();
    while (is_running()) {
        if (stalling)
            stall_soon(random);
        use_some(USES_IN_BURST, random);
        sched_yield();
    }
    stalls_end();
}

/* Small blocks of two sizes that are live in one unit show that its slab was recast. */
static void count_survivors_beside(const struct held *block)
{
    uintptr_t unit = (uintptr_t)block->start / UNIT;

    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (atomic_load_explicit(&slot->unit, memory_order_relaxed) == unit && take(slot)) {
            if ((uintptr_t)slot->block.start / UNIT == unit && slot->block.usable <= SMALL_MAX &&
                slot->block.usable != block->usable)
                atomic_fetch_add_explicit(&survivors, 1, memory_order_relaxed);
            put_back(slot);
        }
    }
}

static void swap_with_a_slot(struct held *block, uint64_t *random)
{
    struct slot *slot = &slots[random_below(random, SLOTS)];

    if (take(slot)) {
        struct held old = slot->block;
        slot->block = *block;
        *block = old;
        put_back(slot);
    }
}

/* Fills slabs with one size, and leaves them nearly empty for the next wave to recast. */
static void make_wave(struct held *blocks, uint64_t *random)
{
    size_t size = any_size(random);
    size_t count = WAVE_BYTES / size < MOST_IN_WAVE ? WAVE_BYTES / size : MOST_IN_WAVE;

    for (size_t i = 0; i < count; i++) {
        blocks[i] = allocate(size, random);
        if (i % (UNIT / size) == 0)
            count_survivors_beside(&blocks[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (random_below(random, SPACING / size + 4) == 0)
            swap_with_a_slot(&blocks[i], random);
        release(&blocks[i], random);
    }
    if (random_below(random, 2))
        tcalloc_thread_flush();
}

/* Slots that other threads held at the fork stay taken, so the child leaves them alone. */
static void fork_and_carry_on(uint64_t *random)
{
    pid_t child = fork_child();

    if (child == 0) {
        use_some(CHILD_STEPS, random);
        ALLOC(malloc_trim)(0);
        use_some(CHILD_STEPS, random);
        tcalloc_check_heap();
        _exit(0);
    }
    await_child(child);
}

static void oversee(uint64_t *random)
{
    uint64_t deadline = milliseconds() + duration;

    while (milliseconds() < deadline || atomic_load(&survivors) < LEAST_SURVIVORS) {
        bool survivors_were_seen_in_time = milliseconds() < deadline + MOST_OVERTIME_MS;
        CHECK(survivors_were_seen_in_time);
        usleep(5000);
        if (random_below(random, 4) == 0)
            ALLOC(malloc_trim)(0);
        if (random_below(random, 8) == 0)
            tcalloc_check_heap();
        if (forking && random_below(random, 8) == 0)
            fork_and_carry_on(random);
    }
    atomic_store(&stop, true);
}

static void *take_part(void *argument)
{
    static struct held waves[MAKERS][MOST_IN_WAVE];
    size_t index = (size_t)argument;
    uint64_t random = seed << 16 | index;

    while (index < MAKERS && is_running())
        make_wave(waves[index], &random);
    if (index == MAKERS)
        oversee(&random);
    else if (index > MAKERS)
        be_a_user(&random);
    return NULL;
}

int main(int argc, char **argv)
{
    for (int i = 3; i < argc; i++) {
        forking |= strcmp(argv[i], "fork") == 0;
        stalling |= strcmp(argv[i], "stall") == 0;
    }
    if (argc != 3 + forking + stalling) {
        fprintf(stderr, "usage: %s SEED MILLISECONDS [fork] [stall]\n", argv[0]);
        return 2;
    }
    seed = parse_number(argv[1]);
    duration = parse_number(argv[2]);
    size_t in_use = bytes_in_use();

    run_threads(MAKERS + 1 + USERS, take_part);
    tcalloc_check_heap();
    for (size_t i = 0; i < SLOTS; i++)
        release(&slots[i].block, &seed);
    tcalloc_check_heap();
    /* The C library keeps a little for each thread stack that it has cached. */
    CHECK_AT_MOST(bytes_in_use(), in_use + 16 * KIB);
    printf("%zu survivors seen\n", atomic_load(&survivors));
    return 0;
}
