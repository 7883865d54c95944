/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A heap for each request: make "blocks" blocks in it, read them, and drop them all at once. A
 * thread's heap is reset between requests, and replaced after "uses" of them. */
#include "heaps/interface.h"
#include "workloads/driver.h"

#include <stdio.h>

static size_table sizes;
static size_t blocks_each, uses;
static const heap_interface *interface;

static uint64_t serve(heap *own, unsigned char **blocks, size_t request)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < blocks_each; i++) {
        size_t size = size_at(&sizes, request * blocks_each + i);
        blocks[i] = touch_ends(own->allocate(own->handle, size), size, request + i);
    }
    for (size_t i = 0; i < blocks_each; i++)
        sum += blocks[i][0];
    for (size_t i = 0; interface->frees_each_block && i < blocks_each; i++)
        free(blocks[i]);
    return sum;
}

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(blocks_each, sizeof *blocks));
    uint64_t sum = thread;
    heap own;
    for (size_t request = 0; request < steps; request++) {
        if (request % uses == 0)
            interface->create(&own);
        sum += serve(&own, blocks, request);
        if ((request + 1) % uses == 0 || request + 1 == steps)
            interface->destroy(&own);
        else
            interface->reset(&own);
    }
    free(blocks);
    return sum;
}

void workload(void)
{
    blocks_each = parameter("blocks");
    uses = parameter("uses");
    fill_sizes(&sizes, INVERSE_SQUARE, parameter("min"), parameter("max"));
    interface = find_heap_interface();
    run_timed(parameter("threads"), worker);
    printf("interface=%s\n", interface->name);
}
