/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * owners SEED BURSTS STEPS [fork]: threads work on one heap after another, each time for long
 * enough to own its shard. After a burst, a thread breaks in on the others' heaps. With "fork", it
 * may fork first, and the child uses every heap that was being worked on.
 */
#include "heaps/slots.h"
#include "support/stall.h"

#include <unistd.h>

#if defined(TC_PREFIXED) && TC_PREFIXED
#include "user/heaps.h"
#define WHITE_BOX 1
#else
#define WHITE_BOX 0
#endif

/* There are more heaps than shards, so some share one. */
enum { THREADS = 3, HEAPS = 80, SLOTS = 128, BURSTS_IN_A_LIFE = 4 };

static tcalloc_heap *heaps[HEAPS];
static struct slot slots[HEAPS][SLOTS];
static size_t seed, bursts, steps, bursts_as_owner;
static bool forks;

static struct worker {
    uint64_t random;
    size_t heap; /* that of its burst, which the others read */
} workers[THREADS];

/* A shard asks for a longer run after each owner. From inside, it can be made to forget them. */
static void forget_owners(size_t heap)
{
#if WHITE_BOX
    struct tc_user_shard *shard = tc_user_shard_of(heaps[heap]);
    tc_user_lock_shard(shard);
    shard->bias.run = shard->bias.ends = 0;
    tc_user_unlock_shard(shard);
#else
    (void)heap;
#endif
}

static bool is_known_to_own(size_t heap)
{
#if WHITE_BOX
    return tc_load(&tc_user_shard_of(heaps[heap])->bias.owner) == tc_thread_cache();
#else
    (void)heap;
    return false;
#endif
}

static void step_in(size_t heap, uint64_t *random)
{
    step_unless_taken(&slots[heap][random_below(random, SLOTS)], heaps[heap], random);
}

static size_t heap_of(size_t worker)
{
    return __atomic_load_n(&workers[worker].heap, __ATOMIC_RELAXED);
}

static void use_in_child(uint64_t *random)
{
    tcalloc_check_heap();
    for (size_t i = 0; i < (size_t)THREADS * 400; i++)
        step_in(heap_of(i / 400), random);
    tcalloc_check_heap();
    for (size_t heap = 0; heap < HEAPS; heap++)
        tcalloc_heap_destroy(heaps[heap]);
    tcalloc_check_heap();
    _exit(0);
}

static void break_in(uint64_t *random)
{
    size_t choice = random_below(random, 32);
    if (choice == 0) {
        ALLOC(malloc_trim)(0);
    } else if (choice < 3) {
        tcalloc_check_heap();
    } else if (choice < 6) {
        struct tcalloc_class_stats first;
        tcalloc_get_classes(&first, 1, sizeof first);
    } else if (choice < 16 && forks) {
        pid_t child = fork_child();
        if (!child)
            use_in_child(random);
        await_child(child);
    }
    for (size_t i = 0; i < (size_t)THREADS * 16; i++)
        step_in(heap_of(i / 16), random);
}

/* It may end as an owner, and the next thread then gets its cache. */
static void *live(void *argument)
{
    struct worker *self = argument;
    stalls_begin();
    for (size_t burst = 0; burst < BURSTS_IN_A_LIFE; burst++) {
        size_t heap = random_below(&self->random, 4) ? random_below(&self->random, HEAPS)
                                                     : heap_of((size_t)(self - workers));
        bool owned = false;
        break_in(&self->random);
        __atomic_store_n(&self->heap, heap, __ATOMIC_RELAXED);
        forget_owners(heap);
        for (size_t i = 0; i < steps; i++) {
            if (i % 256 == 0)
                stall_soon(&self->random);
            step_in(heap, &self->random);
            owned |= is_known_to_own(heap);
        }
        __atomic_add_fetch(&bursts_as_owner, owned, __ATOMIC_RELAXED);
    }
    stalls_end();
    return NULL;
}

static void *work(void *index)
{
    struct worker *self = &workers[(size_t)index];
    self->random = seed * 1000 + (size_t)index;
    for (size_t done = 0; done < bursts; done += BURSTS_IN_A_LIFE)
        run_in_thread(live, self);
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4);
    seed = parse_number(argv[1]);
    bursts = parse_number(argv[2]);
    steps = parse_number(argv[3]);
    forks = argc > 4;
    for (size_t heap = 0; heap < HEAPS; heap++)
        heaps[heap] = new_heap();
    run_threads(THREADS, work);
    CHECK(!WHITE_BOX || bursts_as_owner >= bursts);
    tcalloc_check_heap();
    for (size_t heap = 0; heap < HEAPS; heap++) {
        check_live_bytes(heaps[heap], slots[heap], SLOTS);
        tcalloc_heap_destroy(heaps[heap]);
    }
    tcalloc_check_heap();
    return 0;
}
