/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A producer and a consumer of messages. They share a ring whose indexes move a batch at a time, so
 * that the queue itself costs little. */
#ifndef BENCH_HANDOFF_H
#define BENCH_HANDOFF_H

#include "workloads/driver.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

#define BATCH 64
#define RING_BATCHES 64

typedef struct {
    alignas(128) atomic_size_t produced;
    alignas(128) atomic_size_t consumed;
    alignas(128) unsigned char *batches[RING_BATCHES][BATCH];
} ring;

/* Yielding keeps the workload sound with more threads than CPUs. */
static inline void await(atomic_size_t *counter, size_t value)
{
    while (atomic_load_explicit(counter, memory_order_acquire) < value)
        sched_yield();
}

static inline void produce(ring *queue, size_t batches, const size_table *sizes)
{
    for (size_t batch = 0; batch < batches; batch++) {
        if (batch >= RING_BATCHES)
            await(&queue->consumed, batch - RING_BATCHES + 1);
        unsigned char **messages = queue->batches[batch % RING_BATCHES];
        for (size_t i = 0; i < BATCH; i++)
            messages[i] = create_plain(size_at(sizes, batch * BATCH + i), batch + i);
        atomic_store_explicit(&queue->produced, batch + 1, memory_order_release);
    }
}

static inline uint64_t consume(ring *queue, size_t batches)
{
    uint64_t sum = 0;
    for (size_t batch = 0; batch < batches; batch++) {
        await(&queue->produced, batch + 1);
        sum += release_all(queue->batches[batch % RING_BATCHES], BATCH);
        atomic_store_explicit(&queue->consumed, batch + 1, memory_order_release);
    }
    return sum;
}

#endif
