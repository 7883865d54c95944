/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Preloaded into every process under test, it notes "PROGRAM ALLOCATOR". It judges by what a call
 * to malloc does, since a library can be loaded and still serve nothing.
 */
#include <errno.h>

#include "preload/note.h"
#include "support/allocator.h"

/* Too large for glibc's thread cache, and no allocator's class size. */
enum { PROBE_SIZE = 5001 };

static const char *allocator(void)
{
    size_t before = bytes_in_use();
    void *block = malloc(PROBE_SIZE);
    size_t counted = bytes_in_use() - before;
    size_t usable = malloc_usable_size(block);

    free(block);
    /* mallinfo2 is libtcalloc's if that is preloaded, and glibc's if not. */
    if (counted < PROBE_SIZE)
        return "other";
    if (!tcalloc_version)
        return "glibc";
    return usable == PROBE_SIZE ? "debug" : "default";
}

__attribute__((constructor)) static void testify(void)
{
    int saved_errno = errno;

    note("%s %s\n", program_invocation_short_name, allocator());
    errno = saved_errno;
}
