/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 6: buffers grow side by side, by one realloc for each piece appended. A buffer that
 * reaches its final length is dropped, and another begins. */
#include "workloads/driver.h"

typedef struct {
    unsigned char *bytes;
    size_t length, final_length;
} buffer;

static size_table piece_sizes, final_lengths;
static size_t live;

static uint64_t worker(size_t thread, size_t steps)
{
    buffer *buffers = checked(calloc(live, sizeof *buffers));
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    for (size_t step = 0; step < steps; step++) {
        buffer *target = &buffers[random_below(&random, live)];
        if (target->length >= target->final_length) {
            sum += target->length == 0 ? 0 : target->bytes[target->length / 2];
            sum += release(target->bytes);
            *target = (buffer){.final_length = size_at(&final_lengths, step)};
        }
        size_t piece = size_at(&piece_sizes, step);
        target->bytes = checked(realloc(target->bytes, target->length + piece));
        memset(target->bytes + target->length, (unsigned char)step, piece);
        target->length += piece;
    }
    for (size_t i = 0; i < live; i++)
        sum += release(buffers[i].bytes);
    free(buffers);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    fill_sizes(&piece_sizes, LOG_UNIFORM, parameter("piece_min"), parameter("piece_max"));
    fill_sizes(&final_lengths, LOG_UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
