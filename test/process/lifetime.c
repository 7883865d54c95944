/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A library that allocates in its constructor and frees at exit, while its threads run on. */
#include <pthread.h>
#include <unistd.h>

#include "support/blocks.h"

static const size_t sizes[] = {24, 1000, 100 * KIB, 40 * MIB};
static char *for_atexit[COUNT_OF(sizes)], *for_destructor[COUNT_OF(sizes)];

static char *marked_block(size_t size)
{
    char *block = malloc(size);

    if (!block)
        abort();
    block[0] = block[size - 1] = 'x';
    return block;
}

static void free_all(char **blocks)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (blocks[i][0] != 'x' || blocks[i][sizes[i] - 1] != 'x')
            abort();
        free(blocks[i]);
        free(marked_block(sizes[i]));
    }
}

static void *allocate_for_ever(void *unused)
{
    static __thread char *blocks[256];

    for (size_t i = 0;; i++) {
        free(blocks[i % COUNT_OF(blocks)]);
        blocks[i % COUNT_OF(blocks)] = marked_block((size_t)16 << i % 13);
    }
    return unused;
}

static void at_exit(void)
{
    free_all(for_atexit);
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for_atexit[i] = marked_block(sizes[i]);
        for_destructor[i] = marked_block(sizes[i]);
    }
    atexit(at_exit);
    for (int i = 0; i < 3; i++)
        if (pthread_create(&thread, NULL, allocate_for_ever, NULL) != 0)
            abort();
}

__attribute__((destructor)) static void stop(void)
{
    static const char done[] = "destructor ran\n";

    usleep(1000);
    free_all(for_destructor);
    if (write(STDOUT_FILENO, done, sizeof done - 1) < 0)
        abort();
}
