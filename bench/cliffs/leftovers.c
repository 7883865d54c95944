/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replace small blocks after an earlier phase, which has left scattered blocks of another size. */
#include "workloads/replace.h"

static size_table sizes;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    return replace_own(live, &sizes, create_plain, thread, steps);
}

void workload(void)
{
    size_t count = parameter("earlier");
    size_t size = parameter("size");
    size_t kept_one_in = parameter("kept_one_in");
    unsigned char **earlier = checked(calloc(count, sizeof *earlier));
    uint64_t random = random_seed(1);
    for (size_t i = 0; i < count; i++)
        earlier[i] = create_plain(size, i);
    for (size_t i = 0; i < count; i++) {
        if (random_below(&random, kept_one_in) != 0) {
            free(earlier[i]);
            earlier[i] = NULL;
        }
    }
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    run_timed_alone(worker);
    release_all(earlier, count);
    free(earlier);
}
