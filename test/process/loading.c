/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* dlopen: of libtcalloc itself, and of plugins that bypass it. */
#include <dlfcn.h>

#include "support/scenario.h"

static void *open_use_and_close(void *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    CHECK(library != NULL);
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(library, "malloc");
    void (*release)(void *) = (void (*)(void *))dlsym(library, "free");
    CHECK(allocate != NULL && allocate != malloc && release != NULL);
    for (size_t size = 16; size <= MIB; size *= 4)
        release(memset(allocate(size), 1, size));
    CHECK(dlclose(library) == 0);
    return NULL;
}

/* The fork would run any handler that the closed library had left behind. */
SCENARIO(opens_and_closes)
{
    for (int i = 0; i < 10; i++)
        run_in_thread(open_use_and_close, arguments[0]);
    pid_t child = fork_child();
    if (child != 0)
        await_child(child);
}

#ifdef LM_ID_NEWLM
SCENARIO(frees_a_block_of_another_namespace)
{
    void *plugin = dlmopen(LM_ID_NEWLM, arguments[0], RTLD_NOW);

    CHECK(plugin != NULL);
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(plugin, "plugin_allocate");
    CHECK(allocate != NULL);
    free(allocate(parse_number(arguments[1])));
}
#endif
