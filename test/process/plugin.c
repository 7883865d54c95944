/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin that hands out blocks from whichever malloc it was bound to. */
#include <stdlib.h>

void *plugin_allocate(size_t size)
{
    return malloc(size);
}
