/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A static link fails with "multiple definition of malloc" if any of these comes from glibc. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tcalloc.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void *allocate(void *unused)
{
    void *blocks[] = {malloc(1),
                      calloc(1, 1),
                      realloc(NULL, 1),
                      reallocarray(NULL, 1, 1),
                      memalign(64, 1),
                      aligned_alloc(64, 64),
                      valloc(1),
                      pvalloc(1),
                      NULL};

    if (posix_memalign(&blocks[8], 64, 1) != 0)
        abort();
    for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++) {
        if (malloc_usable_size(blocks[i]) == 0)
            abort();
        free(blocks[i]);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int status;

    if (pthread_create(&thread, NULL, allocate, argv) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    if (fork() == 0)
        _exit(allocate(NULL) != NULL);
    if (wait(&status) < 0 || status != 0)
        return 1;
    if (argc > 1) {
        malloc_stats();
        malloc_info(0, stdout);
    }
    mallopt(M_TOP_PAD, 0);
    malloc_trim(0);
    tcalloc_check_heap();
    puts(tcalloc_version());
    return (size_t)mallinfo().uordblks != mallinfo2().uordblks;
}
