/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A C program that opens plugins one after another, and takes a block from each. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "debug/catch.h"

static void *plugin;
static char *first_block;

__attribute__((noinline)) static void take_block(const char *path, size_t size)
{
    static void *(*previous)(size_t);

    CHECK(!plugin || dlclose(plugin) == 0);
    plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin != NULL);
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(plugin, "plugin_allocate");
    if (previous && allocate != previous)
        skip_test("the plugins got different addresses");
    previous = allocate;
    char *block = allocate(size);
    if (!first_block)
        first_block = block;
}

/*
 * The arguments are steps. A path closes any open plugin, opens that one, and takes
 * 100 bytes from the first, 200 from the second and so on. "A:B" renames a file.
 */
static void *take_steps(void *steps)
{
    size_t size = 0;

    for (char **step = steps; *step; step++) {
        char *colon = strchr(*step, ':');
        if (colon) {
            *colon = '\0';
            CHECK(rename(*step, colon + 1) == 0);
        } else {
            take_block(*step, size += 100);
        }
    }
    CHECK(chdir("/") == 0);
    return NULL;
}

/* In a thread, so that no stale pointer stays on a stack that is in use. */
SCENARIO(plugins_leak)
{
    run_in_thread(take_steps, arguments);
    first_block = NULL;
}

SCENARIO(plugin_block_freed_twice)
{
    run_in_thread(take_steps, arguments);
    free(opaque(first_block));
    free(opaque(first_block));
}
