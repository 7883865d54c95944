/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Large blocks that come and go: how high memory peaks, and how much stays afterwards. */
#include "common/temporaries.h"
#include "footprint/footprint.h"

#define ROUNDS 20
#define STAYING_MIB 600

typedef struct {
    outcome peak; /* over the peak of live bytes */
    outcome left; /* in MiB, beyond the blocks that stay */
} aftermath;

static void weigh_fullest(void)
{
    weigh();
}

static aftermath run_temporaries(size_t staying_mib)
{
    void **staying = staying_mib == 0 ? NULL : hold(staying_mib, MIB);
    uint64_t random = random_seed(0);
    size_t largest = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = temporary_size(&random, 8 * MIB, 160 * MIB);
        largest = size > largest ? size : largest;
        round_of_temporaries(size, weigh_fullest);
    }
    double stays = (double)staying_mib;
    memory_use end = weigh();
    aftermath result = {ratio_outcome(weigh_peak(), stays + to_mib(TEMPORARIES_LIVE * largest)),
                        {end.rss - stays, end.held - stays, 0}};
    drop(staying, staying_mib);
    return result;
}

outcome case_temporaries(size_t scale)
{
    (void)scale;
    return run_temporaries(0).peak;
}

outcome case_temporaries_left(size_t scale)
{
    (void)scale;
    return run_temporaries(0).left;
}

outcome case_beside(size_t scale)
{
    (void)scale;
    return run_temporaries(STAYING_MIB).peak;
}

outcome case_beside_left(size_t scale)
{
    (void)scale;
    return run_temporaries(STAYING_MIB).left;
}

outcome case_bursts(size_t scale)
{
    size_t count = 8000 * scale;
    for (int burst = 0; burst < 3; burst++)
        drop(hold(count, 64 * KIB), count);
    sleep_three_seconds();
    return memory_outcome(weigh(), 0);
}

outcome case_doubling(size_t scale)
{
    (void)scale;
    for (int i = 0; i < 100; i++) {
        void *block = NULL;
        for (size_t size = 1; size <= 512 * MIB; size *= 2)
            block = checked(realloc(block, size));
        weigh();
        free(block);
    }
    return memory_outcome(weigh_peak(), 0);
}
