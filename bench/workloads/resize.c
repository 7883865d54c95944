/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 5: realloc. Each block has a base size, a multiple of 16, and is resized to up to seven
 * bytes below it, which any allocator can do in place. With factor above 1, every other pass
 * multiplies the size, so that most blocks must move. */
#include "workloads/driver.h"

static size_table sizes;
static size_t live, factor;

static uint64_t worker(size_t thread, size_t steps)
{
    size_t count = live;
    unsigned char **blocks = checked(calloc(count, sizeof *blocks));
    uint64_t sum = thread;
    for (size_t slot = 0; slot < count; slot++)
        blocks[slot] = create_plain((size_at(&sizes, slot) + 15) / 16 * 16, slot);
    for (size_t pass = 0; pass < steps / count; pass++) {
        size_t scale = pass % 2 == 0 ? 16 : 16 * factor;
        for (size_t slot = 0; slot < count; slot++) {
            size_t size = (size_at(&sizes, slot) + 15) / 16 * scale - (pass + slot) % 8;
            unsigned char *block = checked(realloc(blocks[slot], size));
            block[size - 1] = (unsigned char)pass;
            sum += block[0];
            blocks[slot] = block;
        }
    }
    sum += release_all(blocks, count);
    free(blocks);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    factor = parameter("factor");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
