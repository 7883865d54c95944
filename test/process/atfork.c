/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A library whose fork handlers allocate in every tier. */
#include <pthread.h>
#include <stdlib.h>

static void allocate(void)
{
    for (size_t size = 40; size <= 40 << 20; size *= 32) {
        char *block = malloc(size);

        if (!block)
            abort();
        block[0] = block[size - 1] = 1;
        free(block);
    }
}

__attribute__((constructor)) static void register_handlers(void)
{
    pthread_atfork(allocate, allocate, allocate);
}
