/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A SCHED_FIFO thread that spun on a lock would never let the holder run on their one CPU. */
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "support/scenario.h"

enum { WAKE_UPS = 3000 };

static atomic_bool stop;

static void use_the_locks(void)
{
    free(opaque(malloc(100)));
    free(opaque(malloc(MIB)));
    tcalloc_thread_flush();
}

static void *ordinary_work(void *unused)
{
    while (!atomic_load(&stop))
        use_the_locks();
    return unused;
}

SCENARIO(realtime_shares_a_cpu)
{
    const struct sched_param priority = {.sched_priority = 1};
    int cpu = sched_getcpu();
    cpu_set_t one_cpu;

    CPU_ZERO(&one_cpu);
    CPU_SET(cpu, &one_cpu);
    CHECK(sched_setaffinity(0, sizeof one_cpu, &one_cpu) == 0);
    pthread_t ordinary = start_thread(ordinary_work, NULL);
    bool allowed = pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority) == 0;

    for (int i = 0; allowed && i < WAKE_UPS; i++) {
        usleep(50);
        use_the_locks();
    }
    atomic_store(&stop, true);
    join_thread(ordinary);
    if (!allowed)
        skip_test("SCHED_FIFO needs a privilege");
}
