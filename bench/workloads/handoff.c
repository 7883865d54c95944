/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 8: even threads produce messages and odd threads consume and free them. Each pair
 * shares a ring whose indexes move a batch at a time, so that the queue itself costs little. */
#include "workloads/driver.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

#define MAX_PAIRS 128
#define BATCH 64
#define RING_BATCHES 64

typedef struct {
    alignas(128) atomic_size_t produced;
    alignas(128) atomic_size_t consumed;
    alignas(128) unsigned char *batches[RING_BATCHES][BATCH];
} ring;

static ring rings[MAX_PAIRS];
static size_table sizes;

/* Yielding keeps the workload sound with more threads than CPUs. */
static void await(atomic_size_t *counter, size_t value)
{
    while (atomic_load_explicit(counter, memory_order_acquire) < value)
        sched_yield();
}

static void produce(ring *queue, size_t batches)
{
    for (size_t batch = 0; batch < batches; batch++) {
        if (batch >= RING_BATCHES)
            await(&queue->consumed, batch - RING_BATCHES + 1);
        unsigned char **messages = queue->batches[batch % RING_BATCHES];
        for (size_t i = 0; i < BATCH; i++)
            messages[i] = create_plain(size_at(&sizes, batch * BATCH + i), batch + i);
        atomic_store_explicit(&queue->produced, batch + 1, memory_order_release);
    }
}

static uint64_t consume(ring *queue, size_t batches)
{
    uint64_t sum = 0;
    for (size_t batch = 0; batch < batches; batch++) {
        await(&queue->produced, batch + 1);
        sum += release_all(queue->batches[batch % RING_BATCHES], BATCH);
        atomic_store_explicit(&queue->consumed, batch + 1, memory_order_release);
    }
    return sum;
}

/* A step is one message, and two threads work on it. */
static uint64_t worker(size_t thread, size_t steps)
{
    if (thread % 2 == 1)
        return consume(&rings[thread / 2], 2 * steps / BATCH);
    produce(&rings[thread / 2], 2 * steps / BATCH);
    return 0;
}

void workload(void)
{
    size_t threads = parameter("threads");
    if (threads % 2 != 0 || threads / 2 > MAX_PAIRS)
        die("threads must be even and at most %d", 2 * MAX_PAIRS);
    fill_sizes(&sizes, INVERSE_SQUARE, parameter("min"), parameter("max"));
    run_timed(threads, worker);
}
