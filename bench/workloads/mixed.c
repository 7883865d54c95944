/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 13: each thread replaces its blocks at random, and passes one in "passed_one_in" of the
 * old ones to its partner, which frees them. */
#include "workloads/driver.h"

#include <semaphore.h>
#include <stdalign.h>

#define MAX_PARTNERS 128
#define BATCH 64
/* A thread frees a batch this many batches after it was sent, so it seldom has to wait for one. */
#define LAG 8
/* A sender is then at most 2 * LAG + 1 batches ahead of what has been freed. */
#define SLOTS (4 * LAG)
/* Some microseconds. Waiting longer would waste the time of threads that have no CPU. */
#define TRIES_BEFORE_SLEEP 10000

typedef struct {
    alignas(128) sem_t sent;
    alignas(128) unsigned char *batches[SLOTS][BATCH];
} mailbox;

static mailbox mailboxes[MAX_PARTNERS];
static size_table sizes;
static size_t live, passed_one_in;

static uint64_t free_batch(mailbox *in, size_t batch)
{
    for (int tries = 0; (tries < TRIES_BEFORE_SLEEP ? sem_trywait : sem_wait)(&in->sent) != 0;)
        tries++;
    return release_all(in->batches[batch % SLOTS], BATCH);
}

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(live, sizeof *blocks));
    mailbox *in = &mailboxes[thread], *out = &mailboxes[thread ^ 1];
    size_t batches = steps / (BATCH * passed_one_in);
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    size_t step = random_below(&random, SIZE_COUNT);
    for (size_t batch = 0; batch < batches; batch++) {
        for (size_t i = 0; i < BATCH; i++) {
            for (size_t turn = 0; turn < passed_one_in; turn++, step++) {
                size_t slot = random_below(&random, live);
                if (turn == 0)
                    out->batches[batch % SLOTS][i] = blocks[slot];
                else
                    sum += release(blocks[slot]);
                blocks[slot] = create_plain(size_at(&sizes, step), step);
            }
        }
        sem_post(&out->sent);
        if (batch >= LAG)
            sum += free_batch(in, batch - LAG);
    }
    for (size_t batch = batches > LAG ? batches - LAG : 0; batch < batches; batch++)
        sum += free_batch(in, batch);
    sum += release_all(blocks, live);
    free(blocks);
    return sum;
}

void workload(void)
{
    size_t threads = parameter("threads");
    if (threads % 2 != 0 || threads > MAX_PARTNERS)
        die("threads must be even and at most %d", MAX_PARTNERS);
    for (size_t i = 0; i < threads; i++)
        sem_init(&mailboxes[i].sent, 0, 0);
    live = parameter("live");
    passed_one_in = parameter("passed_one_in");
    fill_sizes(&sizes, LOG_UNIFORM, parameter("min"), parameter("max"));
    run_timed(threads, worker);
}
