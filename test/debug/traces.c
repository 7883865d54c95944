/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Faults whose reports must name the right functions, through awkward frames. */
#include <alloca.h>
#include <signal.h>

#include "debug/catch.h"

#define FRAME __attribute__((noinline)) static

static char *victim;

FRAME void make_victim(void)
{
    victim = malloc(40);
}

FRAME void variable_frame(size_t size)
{
    opaque(alloca(size));
    make_victim();
}

FRAME void realigned_frame(size_t size)
{
    _Alignas(256) char aligned[256];

    opaque(aligned);
    opaque(alloca(size));
    variable_frame(size);
}

FRAME void on_signal(int number)
{
    variable_frame(opaque_size((size_t)number));
}

FRAME void *drop_victim(void *unused)
{
    free(victim);
    return unused;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME void descend(size_t levels)
{
    if (levels)
        descend(opaque_size(levels - 1));
    else
        make_victim();
    opaque(victim);
}

/* Argument: the kind of frame. The first rounds teach the walk other frame sizes. */
SCENARIO(stale_write)
{
    struct sigaction action = {.sa_handler = on_signal};

    for (size_t size = 3000; size > 0; size -= 1000) {
        if (strcmp(arguments[0], "variable") == 0)
            variable_frame(opaque_size(size));
        else if (strcmp(arguments[0], "realigned") == 0)
            realigned_frame(opaque_size(size));
        else if (strcmp(arguments[0], "deep") == 0)
            descend(100);
        else
            CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    }
    run_in_thread(drop_victim, NULL);
    memcpy(victim + 5, "\x1b[2J", opaque_size(4));
    tcalloc_check_heap();
}
