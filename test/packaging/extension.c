/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * With EXTENSION, a plugin. Otherwise its host, which opens, uses and closes it on a thread. A
 * plugin that is named as the argument is opened first.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tcalloc.h>

#ifdef EXTENSION

static const char *owner_of(const void *block)
{
    return tcalloc_remaining_bytes(block) == SIZE_MAX ? "the host's" : "ours";
}

void work(void)
{
    tcalloc_heap *heap = tcalloc_heap_create();
    void *block = calloc(1, 100);
    printf("heap: %s; malloc: %s\n", owner_of(tcalloc_heap_malloc(heap, 100)), owner_of(block));
    free(block);
    free(strdup("a block that libc has made"));
    tcalloc_heap_destroy(heap);
}

#else

static void *use_extension(void *unused)
{
    void *extension = dlopen("./extension.so", RTLD_NOW);
    ((void (*)(void))dlsym(extension, "work"))();
    dlclose(extension);
    return unused;
}

int main(int count, char **arguments)
{
    pthread_t thread;
    if (count > 1 && !dlopen(arguments[1], RTLD_NOW))
        return EXIT_FAILURE;
    pthread_create(&thread, NULL, use_extension, NULL);
    return pthread_join(thread, NULL);
}

#endif
