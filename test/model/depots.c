/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blocks that go home through depots. The allocator is linked in, to show that they really do. */
#include "arena/arena.h"
#include "cache/gate.h"
#include "support/scenario.h"

#include <poll.h>
#include <unistd.h>

enum { PRODUCERS = 2, CONSUMERS = 2, BATCH_BLOCKS = 48, BATCHES_AHEAD = 4 };
/* Long enough for two trims, of which one closes a sleeper's cache and the next takes it back. */
enum { TRIM_MS = 25, NAP_MS = 80, BATCHES_PER_NAP = 64 };

/* The last is staggered. */
static const size_t SIZES[] = {200, 1500, 16384, 20000, 40000, 100000};

struct batch {
    size_t size;
    uint64_t tag;
    void *blocks[BATCH_BLOCKS];
};

static size_t seed, batches, producing = PRODUCERS;
static bool forks;
/* Two pipes: one of batches, and one of bytes that each allow another batch to be made. */
static int full[2], room[2];
/* The blocks that producers have seen waiting, small and medium. */
static size_t seen[2];

static size_t in_depots(bool medium)
{
    size_t count = 0;
    tc_for_each_arena (arena) {
        for (size_t index = 0; index < TC_ALL_CLASSES; index++)
            count += (index >= TC_CLASSES) == medium ? tc_load(&arena->depots[index].count) : 0;
    }
    return count;
}

static size_t live_bytes(void)
{
    struct tcalloc_stats stats;
    CHECK(tcalloc_get_stats(&stats, sizeof stats) == sizeof stats);
    return stats.live;
}

static void make_batch(struct batch *batch, size_t size, uint64_t tag)
{
    batch->size = size;
    batch->tag = tag;
    for (size_t i = 0; i < BATCH_BLOCKS; i++) {
        void *block = batch->blocks[i] = i % 8 ? ALLOC(malloc)(size) : ALLOC(calloc)(1, size);
        CHECK(block && ALLOC(malloc_usable_size)(block) >= size);
        CHECK(i % 8 || is_filled(block, KIB < size ? KIB : size, 0));
        stamp(block, size, tag + i);
    }
}

static void *free_batch(void *argument)
{
    const struct batch *batch = argument;
    for (size_t i = 0; i < BATCH_BLOCKS; i++) {
        CHECK(has_stamp(batch->blocks[i], batch->size, SIZE_MAX, batch->tag + i));
        if (i % 2)
            ALLOC(free)(batch->blocks[i]);
        else
            ALLOC(free_sized)(batch->blocks[i], batch->size);
    }
    return NULL;
}

static void use_in_child(void)
{
    struct batch batch;
    tcalloc_check_heap();
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        make_batch(&batch, SIZES[i], i);
        free_batch(&batch);
    }
    ALLOC(malloc_trim)(0);
    CHECK(!in_depots(false) && !in_depots(true));
    tcalloc_check_heap();
    _exit(0);
}

static void pause_at_times(uint64_t *random)
{
    size_t choice = random_below(random, BATCHES_PER_NAP);
    if (choice == 0) {
        poll(NULL, 0, NAP_MS);
    } else if (choice == 1) {
        tcalloc_check_heap();
    } else if (choice < 4 && forks) {
        pid_t child = fork_child();
        if (!child)
            use_in_child();
        await_child(child);
    }
}

static void produce(uint64_t *random)
{
    struct batch batch;
    size_t size = 0;
    for (size_t made = 0; made < batches; made++) {
        size = made % 12 ? size : SIZES[(made / 12 + seed) % COUNT_OF(SIZES)];
        CHECK(read(room[0], &batch, 1) == 1);
        bool medium = size > SMALL_MAX;
        tc_atomic_add(&seen[medium], in_depots(medium));
        make_batch(&batch, size, random_next(random));
        CHECK(write(full[1], &batch, sizeof batch) == sizeof batch);
        pause_at_times(random);
    }
    tc_atomic_sub(&producing, 1);
}

static void consume(uint64_t *random)
{
    struct batch batch;
    for (size_t left = batches * PRODUCERS / CONSUMERS; left; left--) {
        CHECK(read(full[0], &batch, sizeof batch) == sizeof batch);
        free_batch(&batch);
        CHECK(write(room[1], "", 1) == 1);
        pause_at_times(random);
    }
}

static void *take_part(void *index)
{
    uint64_t random = seed << 16 | (size_t)index;
    if ((size_t)index < PRODUCERS) {
        produce(&random);
    } else if ((size_t)index < PRODUCERS + CONSUMERS) {
        consume(&random);
    } else {
        for (; tc_load(&producing); poll(NULL, 0, TRIM_MS))
            ALLOC(malloc_trim)(0);
    }
    return NULL;
}

/* SEED BATCHES [fork] */
SCENARIO(flow)
{
    seed = parse_number(arguments[0]);
    batches = parse_number(arguments[1]);
    forks = arguments[2];
    CHECK(pipe(full) == 0 && pipe(room) == 0);
    for (size_t i = 0; i < BATCHES_AHEAD; i++)
        CHECK(write(room[1], "", 1) == 1);
    size_t live = live_bytes();
    run_threads(PRODUCERS + CONSUMERS + 1, take_part);
    CHECK(seen[false] && seen[true]);
    CHECK(live_bytes() == live);
    tcalloc_check_heap();
}

/* Leaves some of a freed batch in a depot, which has served this thread before. */
static void fill_depot(struct batch *batch, size_t size)
{
    bool medium = size > SMALL_MAX, served = false;
    for (size_t round = 0; !served || !in_depots(medium); round++) {
        CHECK(round < 1000);
        size_t before = in_depots(medium);
        make_batch(batch, size, round);
        served |= in_depots(medium) < before;
        run_in_thread(free_batch, batch);
    }
}

SCENARIO(double_free)
{
    struct batch batch;
    fill_depot(&batch, parse_number(arguments[0]));
    for (size_t index = 0; index < TC_ALL_CLASSES; index++) {
        const struct tc_depot *depot = &tc_arenas[0].depots[index];
        if (depot->count)
            ALLOC(free)(index < TC_CLASSES ? depot->blocks[0] : tc_span_block(depot->blocks[0]));
    }
}

static size_t live_by_classes(void)
{
    struct tcalloc_class_stats classes[256];
    size_t live = 0;
    size_t count = tcalloc_get_classes(classes, COUNT_OF(classes), sizeof *classes);
    CHECK(count <= COUNT_OF(classes));
    while (count--)
        live += classes[count].live_bytes;
    return live;
}

SCENARIO(statistics)
{
    struct batch batch;
    size_t live = live_bytes();
    fill_depot(&batch, parse_number(arguments[0]));
    CHECK(live_bytes() == live && live_by_classes() == live);
}

SCENARIO(shortage)
{
    struct batch batch;
    size_t size = parse_number(arguments[0]);
    fill_depot(&batch, size);
    while (ALLOC(malloc)(300 * KIB))
        continue;
    CHECK(!in_depots(size > SMALL_MAX));
}

SCENARIO(disuse)
{
    struct batch batch;
    size_t size = parse_number(arguments[0]);
    fill_depot(&batch, size);
    /* It is left with both blocks and empty room. */
    void *block;
    for (size_t index = 0; index < TC_ALL_CLASSES; index++)
        tc_depot_take(&tc_arenas[0].depots[index], &block + 1, 1);
    CHECK(tc_depots_capacity() > 0 && tc_gate_try());
    for (size_t round = 0; round < 100; round++)
        tc_arenas_drain_depots(true);
    tc_gate_leave();
    CHECK(!in_depots(size > SMALL_MAX) && tc_depots_capacity() == 0);
    tcalloc_check_heap();
}
