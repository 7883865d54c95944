/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wraps C library functions and allocates inside them, as tracers and sandboxes do. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The second block is too large for any cache, so it needs the allocator's locks. */
static void *allocate_and_find(const char *name)
{
    free(calloc(1, 64));
    free(malloc(40 << 20));
    return dlsym(RTLD_NEXT, name);
}

#define REAL(name) ((__typeof__(&(name)))allocate_and_find(#name))

void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    return REAL(mmap)(address, length, protection, flags, file, offset);
}

int munmap(void *address, size_t length)
{
    return REAL(munmap)(address, length);
}

int madvise(void *address, size_t length, int advice)
{
    return REAL(madvise)(address, length, advice);
}

int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return REAL(open)(path, flags, mode);
}

char *getenv(const char *name)
{
    return REAL(getenv)(name);
}

char *secure_getenv(const char *name)
{
    return REAL(secure_getenv)(name);
}
