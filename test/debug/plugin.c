/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin whose builds differ only in a function's name, so that their stacks are the same. */
#include <stdlib.h>

#ifndef NAME
#define NAME unnamed
#endif

__attribute__((noinline)) static void *NAME(size_t size)
{
    return malloc(size);
}

void *plugin_allocate(size_t size)
{
    return NAME(size);
}
