/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Producers allocate and consumers free, so that every block goes home by the remote paths.
 *
 * usage: handoff SEED BATCHES_PER_PRODUCER [PRODUCERS CONSUMERS]
 */
#include <stdio.h>

#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"

enum { BATCH_BLOCKS = 128, QUEUE_BATCHES = 16, BATCHES_PER_HEAP_CHECK = 256 };

struct batch {
    struct batch *next;
    uint64_t tag;
    void *blocks[BATCH_BLOCKS];
    size_t sizes[BATCH_BLOCKS];
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct batch *top;
    size_t length;
    size_t yet_to_take;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static size_t seed, batches_each, producers = 3, consumers = 3;

static void give(struct batch *batch)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.length == QUEUE_BATCHES)
        pthread_cond_wait(&queue.changed, &queue.lock);
    batch->next = queue.top;
    queue.top = batch;
    queue.length++;
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

/* Returns NULL once every batch has been taken. */
static struct batch *take(void)
{
    pthread_mutex_lock(&queue.lock);
    while (!queue.top && queue.yet_to_take)
        pthread_cond_wait(&queue.changed, &queue.lock);
    struct batch *batch = queue.top;
    if (batch) {
        queue.top = batch->next;
        queue.length--;
        queue.yet_to_take--;
    }
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
    return batch;
}

/* A batch has one small size, mixed small sizes, or mixed medium ones. */
static struct batch *make_batch(uint64_t *random)
{
    struct batch *batch = ALLOC(malloc)(sizeof *batch);
    size_t kind = random_below(random, 8);
    size_t size = random_size(random, 3, 10);

    CHECK(batch != NULL);
    batch->tag = random_next(random);
    for (size_t i = 0; i < BATCH_BLOCKS; i++) {
        if (kind < 4)
            size = kind ? random_size(random, 3, 14) : random_size(random, 14, 17);
        batch->sizes[i] = size;
        batch->blocks[i] = ALLOC(malloc)(size);
        CHECK(batch->blocks[i] != NULL);
        stamp(batch->blocks[i], size, batch->tag + i);
    }
    return batch;
}

static void free_batch(struct batch *batch)
{
    for (size_t i = 0; i < BATCH_BLOCKS; i++) {
        CHECK(has_stamp(batch->blocks[i], batch->sizes[i], SIZE_MAX, batch->tag + i));
        if (i % 2)
            ALLOC(free)(batch->blocks[i]);
        else
            ALLOC(free_sized)(batch->blocks[i], batch->sizes[i]);
    }
    if (batch->tag % BATCHES_PER_HEAP_CHECK == 0)
        tcalloc_check_heap();
    ALLOC(free)(batch);
}

static void *produce_or_consume(void *index)
{
    uint64_t random = seed << 16 | (size_t)index;

    if ((size_t)index < producers)
        for (size_t i = 0; i < batches_each; i++)
            give(make_batch(&random));
    else
        for (struct batch *batch; (batch = take());)
            free_batch(batch);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 5) {
        fprintf(stderr, "usage: %s SEED BATCHES_PER_PRODUCER [PRODUCERS CONSUMERS]\n", argv[0]);
        return 2;
    }
    seed = parse_number(argv[1]);
    batches_each = parse_number(argv[2]);
    if (argc == 5) {
        producers = parse_number(argv[3]);
        consumers = parse_number(argv[4]);
    }
    CHECK(consumers > 0);
    queue.yet_to_take = producers * batches_each;
    size_t in_use = bytes_in_use();

    run_threads(producers + consumers, produce_or_consume);
    tcalloc_check_heap();
    CHECK_AT_MOST(bytes_in_use(), in_use + 16 * KIB);
    return 0;
}
