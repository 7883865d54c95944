/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Threads that change sizes in phases, leave survivors and take naps, against the shadow model.
 * That has slabs recast and caches taken back, and the run does not end until both have been seen.
 *
 * usage: phases SEED MILLISECONDS [fork] [stall] [debug]
 *
 * "stall" holds threads up at arbitrary instructions. "debug" turns debug mode on for the last
 * quarter of the run.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "model/shadow.h"
#include "recast/weak.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"
#include "support/stall.h"

enum { WORKERS = 4, SLOTS = 4096, MOST_IN_PHASE = 4096, SURVIVING_SHARE = 12, CHILD_STEPS = 1000 };
enum { LEAST_RECASTS = 8, LEAST_TAKE_BACKS = 2, NAP_MICROSECONDS = 70000 };
enum { MOST_OVERTIME_MS = 120000 };
#define PHASE_BYTES MIB
#define UNIT (64 * KIB)

/* The survivors, which any thread may free. */
static struct slot {
    atomic_bool taken;
    struct shadow record;
} slots[SLOTS];

static uint64_t seed;
static uint64_t duration;
static bool forking, stalling, debugging;
static atomic_bool stop, in_debug_mode;
static atomic_size_t recasts, take_backs;

static bool take(struct slot *slot)
{
    return !atomic_exchange_explicit(&slot->taken, true, memory_order_acquire);
}

static void put_back(struct slot *slot)
{
    atomic_store_explicit(&slot->taken, false, memory_order_release);
}

/* Puts a block, or none, in place of a survivor. */
static void replace_survivor(struct shadow *record, uint64_t *random)
{
    struct slot *slot = &slots[random_below(random, SLOTS)];

    if (take(slot)) {
        struct shadow old = slot->record;
        slot->record = *record;
        *record = old;
        put_back(slot);
    }
    if (record->block && random_below(random, 8) == 0)
        shadow_resize(record, random_size(random, 3, 12), random);
    if (record->block)
        shadow_free(record, random);
}

/* Two small blocks of different sizes that are live in one unit show that its slab was recast. */
static bool lies_beside_another_size(const struct shadow *record)
{
    bool found = false;

    for (struct slot *slot = slots; slot < slots + SLOTS && !found; slot++) {
        if (take(slot)) {
            found = (uintptr_t)slot->record.block / UNIT == (uintptr_t)record->block / UNIT &&
                    slot->record.block && slot->record.usable != record->usable &&
                    slot->record.usable <= SMALL_MAX && record->usable <= SMALL_MAX;
            put_back(slot);
        }
    }
    return found && !atomic_load(&in_debug_mode);
}

static void run_phase(struct shadow *records, uint64_t *random)
{
    size_t size = random_below(random, 16) ? random_size(random, 4, 12) : 20 * KIB;
    size_t count = PHASE_BYTES / size < MOST_IN_PHASE ? PHASE_BYTES / size : MOST_IN_PHASE;
    bool stalls = stalling && random_below(random, 4) == 0;

    for (size_t i = 0; i < count; i++) {
        if (stalls)
            stall_soon(random);
        shadow_allocate(&records[i], size, random);
    }
    if (lies_beside_another_size(&records[count / 2]) ||
        lies_beside_another_size(&records[count - 1]))
        atomic_fetch_add_explicit(&recasts, 1, memory_order_relaxed);
    for (size_t i = 0; i < count; i++) {
        if (stalls)
            stall_soon(random);
        if (random_below(random, SURVIVING_SHARE) == 0)
            replace_survivor(&records[i], random);
        else
            shadow_free(&records[i], random);
    }
}

/* Each worker has a class to itself, whose cached blocks can only go by being taken back. */
static void nap(size_t worker, uint64_t *random)
{
    size_t size = SMALL_MAX - (worker + 1) * KIB;

    ALLOC(free)(ALLOC(malloc)(size));
    bool cached = class_of_size(size).cached_blocks;
    usleep((unsigned)random_below(random, 2 * NAP_MICROSECONDS));
    if (cached && !class_of_size(size).cached_blocks && !atomic_load(&in_debug_mode))
        atomic_fetch_add_explicit(&take_backs, 1, memory_order_relaxed);
}

/* Slots that other threads held at the fork stay taken, so the child leaves them alone. */
static void fork_and_carry_on(uint64_t *random)
{
    pid_t child = fork_child();

    if (child == 0) {
        for (int i = 0; i < CHILD_STEPS; i++) {
            struct shadow record;
            shadow_allocate(&record, random_size(random, 4, 12), random);
            replace_survivor(&record, random);
        }
        tcalloc_check_heap();
        _exit(0);
    }
    await_child(child);
}

static void work(size_t worker, uint64_t *random)
{
    static struct shadow records[WORKERS][MOST_IN_PHASE];

    stalls_begin();
    while (!atomic_load_explicit(&stop, memory_order_relaxed)) {
        run_phase(records[worker], random);
        if (random_below(random, 6) == 0)
            nap(worker, random);
        if (forking && random_below(random, 16) == 0)
            fork_and_carry_on(random);
    }
    stalls_end();
}

/* The calls that look at the whole heap, or take from other threads. */
static void look_on(uint64_t *random)
{
    struct tcalloc_footprint footprint;

    usleep(5000);
    class_of_size(1);
    if (random_below(random, 3) == 0)
        ALLOC(malloc_trim)(0);
    if (random_below(random, 16) == 0)
        tcalloc_get_footprint(&footprint, sizeof footprint);
    if (random_below(random, 16) == 0)
        tcalloc_check_heap();
}

static void oversee(uint64_t *random)
{
    uint64_t last_part = debugging ? duration / 4 : 0;
    uint64_t deadline = milliseconds() + duration - last_part;

    while (milliseconds() < deadline || atomic_load(&recasts) < LEAST_RECASTS ||
           atomic_load(&take_backs) < LEAST_TAKE_BACKS) {
        bool both_were_seen_in_time = milliseconds() < deadline + MOST_OVERTIME_MS;
        CHECK(both_were_seen_in_time);
        look_on(random);
    }
    if (debugging) {
        atomic_store(&in_debug_mode, true);
        tcalloc_debug_begin();
    }
    for (deadline = milliseconds() + last_part; milliseconds() < deadline;)
        look_on(random);
    atomic_store(&stop, true);
}

static void *take_part(void *index)
{
    uint64_t random = seed << 16 | (size_t)index;

    if ((size_t)index < WORKERS)
        work((size_t)index, &random);
    else
        oversee(&random);
    return NULL;
}

int main(int argc, char **argv)
{
    for (int i = 3; i < argc; i++) {
        forking |= strcmp(argv[i], "fork") == 0;
        stalling |= strcmp(argv[i], "stall") == 0;
        debugging |= strcmp(argv[i], "debug") == 0;
    }
    if (argc != 3 + forking + stalling + debugging) {
        fprintf(stderr, "usage: %s SEED MILLISECONDS [fork] [stall] [debug]\n", argv[0]);
        return 2;
    }
    seed = parse_number(argv[1]);
    duration = parse_number(argv[2]);
    size_t in_use = bytes_in_use();

    run_threads(WORKERS + 1, take_part);
    tcalloc_check_heap();
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[i].record.block)
            shadow_free(&slots[i].record, &seed);
    tcalloc_check_heap();
    /* The C library keeps a little for each thread stack that it has cached. */
    CHECK_AT_MOST(bytes_in_use(), in_use + 16 * KIB);
    printf("%zu recasts and %zu take-backs seen\n", atomic_load(&recasts),
           atomic_load(&take_backs));
    return 0;
}
