/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replace blocks in an arena and a cache that jemalloc's functions have created, in a process with
 * a second thread. A library without those functions gets plain calls. */
#include "cliffs/bystanders.h"

#include <dlfcn.h>

/* As jemalloc's manual defines them. */
#define MALLOCX_TCACHE(id) (((id) + 2) << 8)
#define MALLOCX_ARENA(index) (((index) + 1) << 20)

static size_table sizes;
static size_t live;
static int flags;

static void *plain_alloc(size_t size, int ignored)
{
    (void)ignored;
    return malloc(size);
}

static void plain_free(void *block, int ignored)
{
    (void)ignored;
    free(block);
}

static void *(*allocate)(size_t, int) = plain_alloc;
static void (*deallocate)(void *, int) = plain_free;

static uint64_t worker(size_t thread, size_t steps)
{
    unsigned char **blocks = checked(calloc(live, sizeof *blocks));
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    for (size_t step = 0; step < steps; step++) {
        size_t slot = random_below(&random, live);
        size_t size = size_at(&sizes, step);
        if (blocks[slot] != NULL) {
            sum += blocks[slot][0];
            deallocate(blocks[slot], flags);
        }
        blocks[slot] = touch_ends(allocate(size, flags), size, step);
    }
    for (size_t slot = 0; slot < live; slot++) {
        if (blocks[slot] != NULL)
            deallocate(blocks[slot], flags);
    }
    free(blocks);
    return sum;
}

void workload(void)
{
    int (*control)(const char *, void *, size_t *, void *, size_t) = dlsym(RTLD_DEFAULT, "mallctl");
    unsigned arena = 0;
    unsigned cache = 0;
    size_t size = sizeof arena;
    if (control != NULL) {
        if (control("arenas.create", &arena, &size, NULL, 0) != 0 ||
            control("tcache.create", &cache, &size, NULL, 0) != 0)
            die("cannot create an arena and a cache");
        flags = (int)(MALLOCX_ARENA(arena) | MALLOCX_TCACHE(cache));
        allocate = dlsym(RTLD_DEFAULT, "mallocx");
        deallocate = dlsym(RTLD_DEFAULT, "dallocx");
    }
    live = parameter("live");
    fill_sizes(&sizes, UNIFORM, parameter("min"), parameter("max"));
    start_bystanders(1);
    run_timed_alone(worker);
}
