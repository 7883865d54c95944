/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The only part of a generated load that calls the allocator. */
#include "loads/crew.h"

#include <semaphore.h>
#include <stdlib.h>

#define LEAST_ALIGNMENT 32
#define MOST_ALIGNMENT 4096

typedef enum { FREES = 1, ALLOCATIONS = 2, BOTH = FREES | ALLOCATIONS } pass;

static sem_t wake[MAX_LOAD_THREADS], done;
static task *batch;
static size_t batch_count;
static pass batch_pass;

static unsigned char *touch(void *start, size_t size, const task *job)
{
    return touch_pages(start, (size * job->touched_percent + 99) / 100, job->tag);
}

/* From a quarter of the size, doubling twice, as a vector does. */
static void *grow(size_t size, const task *job)
{
    void *start = touch(malloc(size / 4), size / 4, job);
    start = touch(realloc(start, size / 2), size / 2, job);
    return realloc(start, size);
}

/* At most an eighth of the size where that can be, so that padding is not the whole story. */
static void *align(size_t size)
{
    size_t alignment = LEAST_ALIGNMENT;
    void *start;
    while (alignment < MOST_ALIGNMENT && 16 * alignment <= size)
        alignment *= 2;
    return posix_memalign(&start, alignment, size) == 0 ? start : NULL;
}

static void *allocate(const task *job)
{
    size_t size = job->subject.size;
    switch (job->calls) {
    case CALLOC:
        return calloc(1, size);
    case GROW:
        return grow(size, job);
    case SHRINK:
        return realloc(touch(malloc(2 * size), size, job), size);
    case ALIGNED:
        return align(size);
    default:
        return malloc(size);
    }
}

static pass pass_of(const task *job)
{
    return job->is_free ? FREES : ALLOCATIONS;
}

static void do_share(size_t thread)
{
    for (task *job = batch; job < batch + batch_count; job++) {
        if (job->thread != thread || (pass_of(job) & batch_pass) == 0)
            continue;
        if (job->is_free) {
            job->tag = job->subject.start[0];
            free(job->subject.start);
        } else {
            job->subject.start = touch(allocate(job), job->subject.size, job);
        }
    }
}

static void await(sem_t *signal)
{
    while (sem_wait(signal) != 0)
        continue;
}

static void *serve(void *own_wake)
{
    for (;;) {
        sem_post(&done);
        await(own_wake);
        do_share((size_t)((sem_t *)own_wake - wake));
    }
    return NULL;
}

void crew_start(size_t threads)
{
    sem_init(&done, 0, 0);
    for (size_t i = 1; i < threads; i++) {
        sem_init(&wake[i], 0, 0);
        start_thread(serve, &wake[i], -1);
        await(&done);
    }
}

/* `threads` has a bit for each that has a task in the pass. The others sleep on. */
static void run_pass(pass which, unsigned threads)
{
    batch_pass = which;
    for (size_t i = 1; i < MAX_LOAD_THREADS; i++)
        if (threads >> i & 1)
            sem_post(&wake[i]);
    if (threads & 1)
        do_share(0);
    for (int others = __builtin_popcount(threads >> 1); others > 0; others--)
        await(&done);
}

void crew_run(task *tasks, size_t count)
{
    unsigned freeing = 0;
    unsigned allocating = 0;
    batch = tasks;
    batch_count = count;
    for (size_t i = 0; i < count; i++)
        *(tasks[i].is_free ? &freeing : &allocating) |= 1U << tasks[i].thread;
    if (__builtin_popcount(freeing | allocating) == 1) {
        run_pass(BOTH, freeing | allocating);
    } else {
        run_pass(FREES, freeing);
        run_pass(ALLOCATIONS, allocating);
    }
}
