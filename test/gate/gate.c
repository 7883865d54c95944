/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread that is still inside the gate while others have turned to the side heap. */
#include "block/calls.h"
#include "cache/threads.h"
#include "heap/trim.h"
#include "support/scenario.h"

enum { SIZE = 48, BLOCKS = 200 };

static pthread_barrier_t barrier;

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void *close_and_open(void *unused)
{
    tc_gate_close(NULL);
    meet();
    tc_threads_await_outside();
    tc_blocks_end_fork();
    return unused;
}

static void fill_the_bin(void)
{
    void *blocks[BLOCKS];

    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = ALLOC(malloc)(SIZE);
    for (size_t i = BLOCKS; i > 0; i--)
        ALLOC(free)(blocks[i - 1]);
}

/* The second round takes more than the bin holds, so it ends with side blocks there. */
static void *end_with_side_blocks_cached(void *unused)
{
    ALLOC(free)(ALLOC(malloc)(SIZE));
    meet();
    meet();
    fill_the_bin();
    return unused;
}

SCENARIO(reaps_while_the_gate_is_closed)
{
    size_t before = bytes_in_use();
    struct tc_cache_totals totals;

    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0);
    pthread_t worker = start_thread(end_with_side_blocks_cached, NULL);
    meet();
    CHECK(tc_gate_enter());
    pthread_t closer = start_thread(close_and_open, NULL);
    join_thread(worker);
    tc_heap_gather(tc_thread_cache());
    tc_gate_leave();
    join_thread(closer);

    tcalloc_check_heap();
    ALLOC(malloc_trim)(0);
    tc_threads_count(&totals);
    CHECK(totals.caches == 1 && bytes_in_use() == before);
}
