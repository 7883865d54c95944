/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin that trades blocks with its host, and has a function of the same name as one there. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Data, since compilers and -Bsymbolic-functions leave the dynamic linker no function to bind. */
const char *whose = "the plugin's";

const char *plugin_asks_whose(void)
{
    return whose;
}

void plugin_makes(void *blocks[7])
{
    free(strdup("x"));
    blocks[0] = malloc(100);
    blocks[1] = calloc(10, 10);
    blocks[2] = realloc(strdup("x"), 100);
    blocks[3] = reallocarray(NULL, 10, 10);
    blocks[4] = aligned_alloc(64, 128);
    blocks[5] = memalign(64, 100);
    if (posix_memalign(&blocks[6], 64, 100) != 0)
        abort();
}

size_t plugin_frees(void *block)
{
    size_t size = malloc_usable_size(block);
    free(block);
    return size;
}
