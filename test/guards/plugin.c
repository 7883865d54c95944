/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin whose builds have the same code at the same offsets, and frames of different sizes. */
#include <stdlib.h>

#ifndef FRAME
#define FRAME 256
#endif

void *plugin_allocate(size_t size)
{
    volatile char frame[FRAME];

    for (size_t i = 0; i < FRAME; i++)
        frame[i] = -1;
    return malloc(size + (size_t)(frame[0] != frame[1]));
}
