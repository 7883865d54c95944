/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The peak of the handoff workload, in which two producers feed two consumers. */
#include "workloads/handoff.h"

#include "footprint/footprint.h"

#define PAIRS 2
#define MESSAGES_PER_PAIR 1280000

static ring rings[PAIRS];
static size_table sizes;

static void *producer(void *queue)
{
    produce(queue, MESSAGES_PER_PAIR / BATCH, &sizes);
    return NULL;
}

static void *consumer(void *queue)
{
    consume(queue, MESSAGES_PER_PAIR / BATCH);
    return NULL;
}

outcome case_handoff(size_t scale)
{
    pthread_t threads[2 * PAIRS];
    (void)scale;
    fill_sizes(&sizes, INVERSE_SQUARE, 16, 4 * KIB);
    for (size_t i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(i % 2 == 0 ? producer : consumer, &rings[i / 2], cpu_for(i));
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    return memory_outcome(weigh_peak(), 0);
}
