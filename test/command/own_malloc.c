/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A malloc for a program to define: a whole allocator, or with WRAPPER one that calls the next. */
#include <dlfcn.h>
#include <stddef.h>

#define ALIGNMENT 16

#ifdef WRAPPER

static char *(*next_malloc)(size_t);
static void (*next_free)(void *);

/* Until this has run, a call would crash. */
__attribute__((constructor)) static void find_next(void)
{
    next_malloc = (char *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    next_free = (void (*)(void *))dlsym(RTLD_NEXT, "free");
}

void *malloc(size_t size)
{
    return next_malloc(size);
}

void free(void *block)
{
    next_free(block);
}

#else

void *malloc(size_t size)
{
    static _Alignas(ALIGNMENT) char heap[1 << 20];
    static size_t used;
    char *block = heap + used;

    used += (size / ALIGNMENT + 1) * ALIGNMENT;
    return used <= sizeof heap ? block : NULL;
}

void free(void *block)
{
    (void)block;
}

#endif
