/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * random SEED STEPS THREADS [fork]: threads make random calls on heaps that they share and on heaps
 * of their own, and pass blocks to each other. Every block's contents are checked, and so is each
 * heap's count of live bytes. With "fork", one more thread forks, and each child uses every heap.
 */
#include "heaps/slots.h"

#include <unistd.h>

enum { SHARED_HEAPS = 3, SHARED_SLOTS = 4096, OWN_SLOTS = 512 };

static tcalloc_heap *shared_heaps[SHARED_HEAPS];
static struct slot shared_slots[SHARED_SLOTS];
static size_t seed, steps, working;

static void step_in_shared_heap(uint64_t *random)
{
    struct slot *slot = &shared_slots[random_below(random, SHARED_SLOTS)];
    step_unless_taken(slot, shared_heaps[random_below(random, SHARED_HEAPS)], random);
}

static void *work(void *index)
{
    uint64_t random = seed * 1000 + (size_t)index;
    struct slot own[OWN_SLOTS] = {0};
    tcalloc_heap *heap = new_heap();
    for (size_t i = 0; i < steps; i++) {
        step_in_shared_heap(&random);
        step(&own[random_below(&random, OWN_SLOTS)], heap, &random);
        size_t choice = random_below(&random, 4000);
        if (choice < 4) {
            check_live_bytes(heap, own, OWN_SLOTS);
            memset(own, 0, sizeof own);
            (choice % 2 ? tcalloc_heap_reset : tcalloc_heap_destroy)(heap);
            heap = choice % 2 ? heap : new_heap();
            CHECK(tcalloc_heap_live_bytes(heap) == 0);
        } else if (choice == 4) {
            ALLOC(malloc_trim)(0);
        } else if (choice == 5) {
            tcalloc_check_heap();
        } else if (choice == 6) {
            struct tcalloc_class_stats first;
            tcalloc_get_classes(&first, 1, sizeof first);
        }
    }
    tcalloc_heap_destroy(heap);
    __atomic_sub_fetch(&working, 1, __ATOMIC_RELAXED);
    return NULL;
}

/* A slot that a thread of the parent had taken stays so, and its block goes with its heap. */
static void use_in_child(uint64_t *random)
{
    tcalloc_check_heap();
    for (int i = 0; i < 200; i++)
        step_in_shared_heap(random);
    for (size_t i = 0; i < SHARED_HEAPS; i++)
        tcalloc_heap_destroy(shared_heaps[i]);
    tcalloc_check_heap();
    _exit(0);
}

static void *keep_forking(void *argument)
{
    uint64_t random = seed;
    do {
        pid_t child = fork_child();
        if (!child)
            use_in_child(&random);
        await_child(child);
    } while (__atomic_load_n(&working, __ATOMIC_RELAXED));
    return argument;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4);
    seed = parse_number(argv[1]);
    steps = parse_number(argv[2]);
    size_t threads = working = parse_number(argv[3]);
    for (size_t i = 0; i < SHARED_HEAPS; i++)
        shared_heaps[i] = new_heap();
    pthread_t forker = argc > 4 ? start_thread(keep_forking, NULL) : 0;
    run_threads(threads, work);
    if (argc > 4)
        join_thread(forker);
    tcalloc_check_heap();
    for (size_t i = 0; i < SHARED_HEAPS; i++) {
        check_live_bytes(shared_heaps[i], shared_slots, SHARED_SLOTS);
        tcalloc_heap_destroy(shared_heaps[i]);
    }
    tcalloc_check_heap();
    return 0;
}
