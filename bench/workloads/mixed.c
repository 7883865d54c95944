/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 13: each thread replaces its blocks at random, and passes one in "passed_one_in" of the
 * old ones to its partner, which frees them. */
#include "workloads/handoff.h"

/* How many batches a thread may run ahead of its partner. */
#define LEAD 8

static ring rings[MAX_RINGS];
static size_table sizes;
static size_t live, passed_one_in;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(live, sizeof *blocks));
    ring *out = &rings[thread], *in = &rings[thread ^ 1];
    size_t batches = steps / (BATCH * passed_one_in);
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    size_t step = random_below(&random, SIZE_COUNT);
    for (size_t batch = 0; batch < batches; batch++) {
        unsigned char **passed = begin_batch(out, batch);
        for (size_t i = 0; i < BATCH; i++) {
            for (size_t turn = 0; turn < passed_one_in; turn++, step++) {
                size_t slot = random_below(&random, live);
                if (turn == 0)
                    passed[i] = blocks[slot];
                else
                    sum += release(blocks[slot]);
                blocks[slot] = create_plain(size_at(&sizes, step), step);
            }
        }
        send_batch(out, batch);
        if (batch >= LEAD)
            sum += consume_batch(in, batch - LEAD);
    }
    for (size_t batch = batches > LEAD ? batches - LEAD : 0; batch < batches; batch++)
        sum += consume_batch(in, batch);
    sum += release_all(blocks, live);
    free(blocks);
    return sum;
}

void workload(void)
{
    size_t threads = parameter("threads");
    if (threads % 2 != 0 || threads > MAX_RINGS)
        die("threads must be even and at most %d", MAX_RINGS);
    live = parameter("live");
    passed_one_in = parameter("passed_one_in");
    fill_sizes(&sizes, LOG_UNIFORM, parameter("min"), parameter("max"));
    run_timed(threads, worker);
}
