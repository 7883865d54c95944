/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Random calls from short-lived threads on a shared set of blocks, against the shadow model.
 *
 * usage: random SEED MILLISECONDS [THREADS [fork|level [LARGEST]]]
 *
 * The seed fixes each thread's choices, so a run with one thread can be repeated exactly.
 * "level" forks too, and prints RSS for level.awk. It never trims, which would hide any growth.
 * RSS settles much sooner without large blocks, which LARGEST leaves out.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "model/shadow.h"
#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"

enum { SLOTS = 8192, BURST = 600, MAX_STEPS_PER_THREAD = 6000, CHILD_STEPS = 500 };
/* However slow the machine, a run that is judged by its RSS must outlast its warming up. */
enum { MIN_SAMPLES = 1000 };

static struct slot {
    atomic_bool taken;
    struct shadow record;
} slots[SLOTS];

static uint64_t seed;
static uint64_t deadline;
static size_t largest = SIZE_MAX;
static bool forking, sampling;
static atomic_size_t steps_made, samples_taken;

static size_t pick_any_size(uint64_t *random)
{
    size_t roll = random_below(random, 10000);

    if (roll < 2)
        return MEDIUM_MAX - 2 * MIB + random_below(random, 12 * MIB);
    if (roll < 20)
        return random_size(random, 19, 24);
    if (roll < 800)
        return random_size(random, 14, 19);
    if (roll < 1500)
        return ((size_t)2 << random_below(random, 16)) - 1 + random_below(random, 3);
    return random_size(random, 0, 14) - 1;
}

static size_t pick_size(uint64_t *random)
{
    return pick_any_size(random) % largest;
}

/* Half of all resizes are small changes, which are the ones that can stay in place. */
static size_t pick_new_size(size_t size, uint64_t *random)
{
    if (random_below(random, 2))
        return pick_size(random) + 1;
    return size - size / 4 + random_below(random, size / 2 + 1) + 1;
}

static void change_a_slot(uint64_t *random)
{
    struct slot *slot = &slots[random_below(random, SLOTS)];
    struct shadow *record = &slot->record;

    if (atomic_exchange_explicit(&slot->taken, true, memory_order_acquire))
        return;
    if (!record->block)
        shadow_allocate(record, pick_size(random), random);
    else if (random_below(random, 3) == 0)
        shadow_resize(record, pick_new_size(record->size, random), random);
    else
        shadow_free(record, random);
    atomic_store_explicit(&slot->taken, false, memory_order_release);
}

/* Many blocks of one size empty and overflow a bin, and make and retire slabs. */
static void burst(uint64_t *random)
{
    struct shadow records[BURST];
    size_t size = random_size(random, 3, 15) % largest;
    size_t count = random_below(random, BURST);

    for (size_t i = 0; i < count; i++)
        shadow_allocate(&records[i], size, random);
    for (size_t i = 0; i < count; i++)
        shadow_free(&records[i], random);
}

/* Slots that other threads held at the fork stay taken, so the child leaves them alone. */
static void fork_and_carry_on(uint64_t *random)
{
    pid_t child = fork_child();

    if (child == 0) {
        for (int i = 0; i < CHILD_STEPS; i++)
            change_a_slot(random);
        tcalloc_check_heap();
        _exit(0);
    }
    await_child(child);
}

static void step(uint64_t *random)
{
    size_t roll = random_below(random, 10000);

    if (roll >= 20)
        change_a_slot(random);
    else if (roll >= 10)
        burst(random);
    else if (roll >= 4)
        tcalloc_thread_flush();
    else if (roll == 3)
        ALLOC(mallinfo2)();
    else if (roll == 2 && !sampling)
        ALLOC(malloc_trim)(0);
    else if (roll == 1)
        tcalloc_check_heap();
    else if (roll == 0 && forking)
        fork_and_carry_on(random);
}

static void *work(void *random)
{
    size_t steps = 1 + random_below(random, MAX_STEPS_PER_THREAD);

    for (size_t i = 0; i < steps; i++)
        step(random);
    atomic_fetch_add_explicit(&steps_made, steps, memory_order_relaxed);
    return NULL;
}

/* Returns whether more samples are needed. */
static bool sample_rss(void)
{
    if (!sampling)
        return false;
    printf("rss %zu\n", resident_bytes() / KIB);
    return atomic_fetch_add(&samples_taken, 1) < MIN_SAMPLES;
}

static void *start_workers(void *index)
{
    uint64_t random = seed << 16 | (size_t)index;

    do
        run_in_thread(work, &random);
    while (sample_rss() || milliseconds() < deadline);
    return NULL;
}

int main(int argc, char **argv)
{
    sampling = argc >= 5 && strcmp(argv[4], "level") == 0;
    forking = sampling || (argc == 5 && strcmp(argv[4], "fork") == 0);
    if (argc < 3 || argc > 4 + forking + sampling) {
        fprintf(stderr, "usage: %s SEED MILLISECONDS [THREADS [fork|level [LARGEST]]]\n", argv[0]);
        return 2;
    }
    seed = parse_number(argv[1]);
    deadline = milliseconds() + parse_number(argv[2]);
    if (argc == 6)
        largest = parse_number(argv[5]);
    size_t in_use = bytes_in_use();

    run_threads(argc > 3 ? parse_number(argv[3]) : 4, start_workers);
    tcalloc_check_heap();
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[i].record.block)
            shadow_free(&slots[i].record, &seed);
    tcalloc_check_heap();
    /* The C library keeps a little for each thread stack that it has cached. */
    CHECK_AT_MOST(bytes_in_use(), in_use + 16 * KIB);
    printf("%zu steps\n", atomic_load(&steps_made));
    return 0;
}
