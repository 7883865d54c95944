/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Strings grow by realloc a few bytes at a time, and one step in "ends_one_in" drops its string. */
#include "workloads/driver.h"

typedef struct {
    unsigned char *bytes;
    size_t length;
} string;

static size_table pieces;
static size_t live, ends_one_in;

static uint64_t worker(size_t thread, size_t steps)
{
    string *strings = checked(calloc(live, sizeof *strings));
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    for (size_t step = 0; step < steps; step++) {
        string *text = &strings[random_below(&random, live)];
        if (step % ends_one_in == 0) {
            sum += release(text->bytes);
            *text = (string){NULL, 0};
        }
        size_t piece = size_at(&pieces, step);
        text->bytes = checked(realloc(text->bytes, text->length + piece));
        memset(text->bytes + text->length, (unsigned char)step, piece);
        text->length += piece;
    }
    for (size_t i = 0; i < live; i++)
        sum += release(strings[i].bytes);
    free(strings);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    ends_one_in = parameter("ends_one_in");
    fill_sizes(&pieces, UNIFORM, parameter("min"), parameter("max"));
    run_timed_alone(worker);
}
