/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Threads that repeat medium and large sizes, swap blocks, resize them, nap and end, against the
 * shadow model. The allocator is linked in, to show that the bins of spans really are in use.
 *
 * usage: span_bins SEED MILLISECONDS [fork] [stall] [watch]
 *
 * "stall" holds threads up at arbitrary instructions. With "watch" the run does not end until a
 * repeated bin has held its span, and both kinds of bin have been taken from sleepers.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "cache/budget.h"
#include "model/shadow.h"
#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"
#include "support/stall.h"

enum { WORKERS = 4, SLOTS = 64, MOST_IN_ROUND = 40, MOST_ROUNDS = 6, MOST_PHASES = 200 };
enum { CHILD_PHASES = 4, LEAST_SEEN = 2, MOST_OVERTIME_MS = 120000 };
/* Of two trims, one closes a sleeper's cache and the next takes it back. */
enum { TRIM_MS = 25, MOST_NAP_MS = 120 };
#define ROUND_BYTES (2 * MIB)

/* Neighbours, so that a span in the wrong bin would be too small, and both ends of each range. */
static const size_t SIZES[] = {20 * KIB,  32 * KIB,  36 * KIB,  60 * KIB,  64 * KIB,
                               128 * KIB, 224 * KIB, 256 * KIB, 260 * KIB, 264 * KIB,
                               268 * KIB, 320 * KIB, MIB,       4 * MIB};

/* The blocks that any thread may free. */
static struct slot {
    atomic_bool taken;
    struct shadow record;
} slots[SLOTS];

static uint64_t seed, duration;
static bool forking, stalling, watching;
static atomic_bool stop;

enum sight { REPEATED_HELD, MEDIUM_TAKEN, REPEATED_TAKEN, SIGHTS };
static atomic_size_t seen[SIGHTS];

static void note(enum sight sight, bool happened)
{
    atomic_fetch_add_explicit(&seen[sight], happened, memory_order_relaxed);
}

static size_t pick_size(uint64_t *random)
{
    return random_below(random, 8) ? SIZES[random_below(random, COUNT_OF(SIZES))]
                                   : random_size(random, 12, 19);
}

/* Any size that needs as many pages, and seldom one that needs another. */
static size_t vary(size_t size, uint64_t *random)
{
    size_t roll = random_below(random, 64);

    return roll == 0 ? size + 1 : roll < 32 ? size : size - random_below(random, TC_PAGE);
}

static void swap_with_a_slot(struct shadow *record, uint64_t *random)
{
    struct slot *slot = &slots[random_below(random, SLOTS)];

    if (atomic_exchange_explicit(&slot->taken, true, memory_order_acquire))
        return;
    struct shadow old = slot->record;
    slot->record = *record;
    *record = old;
    atomic_store_explicit(&slot->taken, false, memory_order_release);
}

static void let_go(struct shadow *record, uint64_t *random)
{
    if (random_below(random, 6) == 0)
        swap_with_a_slot(record, random);
    if (record->block && random_below(random, 24) == 0)
        shadow_resize(record, pick_size(random), random);
    if (record->block)
        shadow_free(record, random);
}

static void run_phase(bool stalls, uint64_t *random)
{
    struct shadow records[MOST_IN_ROUND];
    size_t size = pick_size(random);
    size_t count = 1 + random_below(random, tc_min(ROUND_BYTES / size + 1, MOST_IN_ROUND));

    for (size_t rounds = 1 + random_below(random, MOST_ROUNDS); rounds; rounds--) {
        for (size_t i = 0; i < count; i++) {
            if (stalls)
                stall_soon(random);
            shadow_allocate(&records[i], vary(size, random), random);
        }
        for (size_t i = 0; i < count; i++) {
            if (stalls)
                stall_soon(random);
            let_go(&records[i], random);
        }
    }
}

static void nap(const struct tc_cache *cache)
{
    bool medium_taken = false;

    for (int ms = 0; ms < MOST_NAP_MS && tc_load(&cache->state) != TC_CACHE_TAKEN; ms += 5)
        usleep(5000);
    for (size_t cls = TC_CLASSES; cls < TC_ALL_CLASSES; cls++)
        medium_taken |= tc_load(&cache->states[cls].taken) > 0;
    note(MEDIUM_TAKEN, medium_taken);
    note(REPEATED_TAKEN, tc_load(&cache->states[TC_REPEATED_BIN].taken) > 0);
}

/* The trim empties the caches of the threads that did not come along. */
static void fork_and_carry_on(uint64_t *random)
{
    pid_t child = fork_child();

    if (child == 0) {
        run_phase(false, random);
        ALLOC(malloc_trim)(0);
        for (int i = 0; i < CHILD_PHASES; i++)
            run_phase(false, random);
        tcalloc_check_heap();
        _exit(0);
    }
    await_child(child);
}

static void *work(void *random)
{
    stalls_begin();
    for (size_t phases = 1 + random_below(random, MOST_PHASES); phases && !atomic_load(&stop);
         phases--) {
        run_phase(stalling && random_below(random, 8) == 0, random);
        /* A thread that starts during a fork has none yet. */
        const struct tc_cache *cache = tc_thread_cache();
        size_t repeated = cache ? tc_bin_peek(cache, TC_REPEATED_BIN) : 0;
        note(REPEATED_HELD, repeated == 1);
        CHECK_AT_MOST(repeated, 1);
        if (random_below(random, 8) == 0)
            tcalloc_check_heap();
        if (cache && random_below(random, repeated ? 12 : 100) == 0)
            nap(cache);
        if (forking && random_below(random, 100) == 0)
            fork_and_carry_on(random);
    }
    stalls_end();
    return NULL;
}

static bool all_were_seen(void)
{
    bool all = true;

    for (size_t sight = 0; sight < SIGHTS; sight++)
        all &= atomic_load(&seen[sight]) >= LEAST_SEEN;
    return all;
}

static void oversee(uint64_t *random)
{
    uint64_t deadline = milliseconds() + duration;

    while (milliseconds() < deadline || (watching && !all_were_seen())) {
        bool all_were_seen_in_time = milliseconds() < deadline + MOST_OVERTIME_MS;
        CHECK(all_were_seen_in_time);
        usleep(TRIM_MS * 1000);
        ALLOC(malloc_trim)(0);
        /* A cache that has just been taken back is among those that the child finds. */
        if (forking)
            fork_and_carry_on(random);
        bytes_in_use();
    }
    atomic_store(&stop, true);
}

static void *take_part(void *index)
{
    uint64_t random = seed << 16 | (size_t)index;

    if ((size_t)index == WORKERS)
        oversee(&random);
    while (!atomic_load(&stop))
        run_in_thread(work, &random);
    return NULL;
}

/* It shows what the budget takes other threads to hold, and how many it takes to be awake. */
static size_t own_share(void)
{
    ALLOC(free)(ALLOC(malloc)(1));
    tc_budget_update_share(tc_thread_cache());
    return tc_thread_cache()->share;
}

int main(int argc, char **argv)
{
    for (int i = 3; i < argc; i++) {
        forking |= strcmp(argv[i], "fork") == 0;
        stalling |= strcmp(argv[i], "stall") == 0;
        watching |= strcmp(argv[i], "watch") == 0;
    }
    if (argc != 3 + forking + stalling + watching) {
        fprintf(stderr, "usage: %s SEED MILLISECONDS [fork] [stall] [watch]\n", argv[0]);
        return 2;
    }
    seed = parse_number(argv[1]);
    duration = parse_number(argv[2]);
    size_t share = own_share();
    size_t in_use = bytes_in_use();

    run_threads(WORKERS + 1, take_part);
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[i].record.block)
            shadow_free(&slots[i].record, &seed);
    /* This disposes of the caches of threads that ended during a fork. */
    ALLOC(malloc_trim)(0);
    tcalloc_check_heap();
    /* A span that is lost counts as in use. */
    CHECK(bytes_in_use() == in_use);
    CHECK(own_share() == share);
    printf("%zu bins with a repeated span; %zu medium and %zu repeated take-backs\n",
           atomic_load(&seen[REPEATED_HELD]), atomic_load(&seen[MEDIUM_TAKEN]),
           atomic_load(&seen[REPEATED_TAKEN]));
    return 0;
}
