/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * jemalloc's and gperftools' functions. They are weak, so that one program runs on the real
 * libraries and on ours, whichever is preloaded.
 */
#ifndef TEST_COMPAT_FOREIGN_H
#define TEST_COMPAT_FOREIGN_H

#include <errno.h>
#include <stdio.h>

#include "support/scenario.h"

#define WEAK __attribute__((weak))

#define ZERO 0x40
#define TCACHE(id) ((int)((id) + 2) << 8)
#define TCACHE_NONE TCACHE(-1)
#define ARENA(index) ((int)(((unsigned)(index) + 1) << 20))
#define ALL_ARENAS 4096

WEAK void *mallocx(size_t size, int flags);
WEAK void *rallocx(void *p, size_t size, int flags);
WEAK size_t xallocx(void *p, size_t size, size_t extra, int flags);
WEAK size_t sallocx(const void *p, int flags);
WEAK void dallocx(void *p, int flags);
WEAK void sdallocx(void *p, size_t size, int flags);
WEAK size_t nallocx(size_t size, int flags);
WEAK int mallctl(const char *name, void *old, size_t *old_size, void *new, size_t new_size);
WEAK int mallctlnametomib(const char *name, size_t *mib, size_t *count);
WEAK int mallctlbymib(const size_t *mib, size_t count, void *old, size_t *old_size, void *new,
                      size_t new_size);
WEAK void malloc_stats_print(void (*write)(void *, const char *), void *context,
                             const char *letters);

WEAK int MallocExtension_GetNumericProperty(const char *name, size_t *value);

/* The name with an index in place of its %u. It lasts until this thread's next call. */
static inline const char *indexed(const char *pattern, unsigned index)
{
    static __thread char name[100];

    snprintf(name, sizeof name, pattern, index);
    return name;
}

#define READ(type, name) ((type)read_control(name, sizeof(type)))
#define WRITE(type, name, value) mallctl(name, NULL, NULL, &(type){value}, sizeof(type))

static inline uint64_t read_control(const char *name, size_t size)
{
    uint64_t value = 0;

    CHECK(mallctl(name, &value, &size, NULL, 0) == 0);
    return value;
}

static inline int act(const char *name)
{
    return mallctl(name, NULL, NULL, NULL, 0);
}

static inline size_t fresh_figure(const char *name)
{
    CHECK(WRITE(uint64_t, "epoch", 1) == 0);
    return READ(size_t, name);
}

static inline unsigned arena_of(void *block)
{
    unsigned index;

    CHECK(mallctl("arenas.lookup", &index, &(size_t){sizeof index}, &block, sizeof block) == 0);
    return index;
}

#endif
