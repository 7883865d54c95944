/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A correct program that does everything at once gets no report. */
#include <unistd.h>

#include "debug/catch.h"

#define WORKERS 3
#define ROUNDS 40

static bool finished;

static size_t size_from(size_t hash)
{
    return 1 + (hash >> 8) % (hash % 32 ? 300 : hash % 64 ? 20000 : 300000);
}

static void *make(size_t hash)
{
    size_t size = size_from(hash);
    void *block = hash % 5 ? malloc(size) : memalign((size_t)8 << (hash >> 4) % 14, size);

    CHECK(block != NULL);
    return memset(block, 9, malloc_usable_size(block));
}

static void *step_once(void *seed)
{
    static void *slots[512];

    for (size_t step = 0; step < 200; step++) {
        size_t hash = ((size_t)seed * 200 + step) * 0x9e3779b97f4a7c15 >> 32;
        if (step % 50 == 0)
            (step % 100 ? tcalloc_debug_end : tcalloc_debug_begin)();
        void *old = __atomic_exchange_n(&slots[(hash >> 12) % COUNT_OF(slots)], make(hash),
                                        __ATOMIC_ACQ_REL);
        if (old && step % 3 == 0)
            old = realloc(old, malloc_usable_size(old) + hash % 64);
        CHECK(!old || is_filled(old, 1, 9));
        free(old);
    }
    return NULL;
}

static void inspect(void)
{
    tcalloc_check_heap();
    CHECK(tcalloc_check_leaks() == 0);
    malloc_trim(0);
    pid_t child = fork_child();
    if (child == 0) {
        step_once(NULL);
        tcalloc_check_heap();
        _exit(0);
    }
    await_child(child);
}

/* The workers keep starting threads, so that some are always being born or ending. */
static void *take_part(void *index)
{
    if ((size_t)index == WORKERS) {
        for (int round = 0; round < ROUNDS; round++)
            inspect();
        __atomic_store_n(&finished, true, __ATOMIC_RELAXED);
    }
    for (size_t seed = (size_t)index; !__atomic_load_n(&finished, __ATOMIC_RELAXED);
         seed += WORKERS)
        run_in_thread(step_once, (void *)seed);
    return NULL;
}

SCENARIO(everything_at_once)
{
    tcalloc_debug_begin();
    free(opaque(malloc(1)));
    tcalloc_debug_end();
    run_threads(WORKERS + 1, take_part);
}
