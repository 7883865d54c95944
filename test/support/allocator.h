/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The names by which tests reach the allocator.
 *
 * ALLOC(malloc) is malloc, or tc_malloc with -DTC_PREFIXED=1, for a build that must leave the
 * standard names to a sanitizer. Otherwise the functions that glibc may lack are weak, so that
 * a program links without libtcalloc and finds them in whichever build is preloaded.
 */
#ifndef TEST_SUPPORT_ALLOCATOR_H
#define TEST_SUPPORT_ALLOCATOR_H

#include <malloc.h>
#include <stdlib.h>
#include <tcalloc.h>

/* libtcalloc has these on musl too, whose headers do not. */
#ifndef __GLIBC__
#define M_MMAP_THRESHOLD (-3)
struct mallinfo2 {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
__attribute__((weak)) struct mallinfo2 mallinfo2(void);
__attribute__((weak)) void *pvalloc(size_t size);
__attribute__((weak)) int mallopt(int parameter, int value);
__attribute__((weak)) int malloc_trim(size_t pad);
#endif

#if defined(TC_PREFIXED) && TC_PREFIXED
#define ALLOC(name) tc_##name

void *tc_malloc(size_t size);
void *tc_calloc(size_t count, size_t size);
void *tc_realloc(void *block, size_t size);
void *tc_reallocarray(void *block, size_t count, size_t size);
void *tc_memalign(size_t alignment, size_t size);
void *tc_aligned_alloc(size_t alignment, size_t size);
int tc_posix_memalign(void **block, size_t alignment, size_t size);
void *tc_valloc(size_t size);
void *tc_pvalloc(size_t size);
void tc_free(void *block);
void tc_free_sized(void *block, size_t size);
void tc_free_aligned_sized(void *block, size_t alignment, size_t size);
size_t tc_malloc_usable_size(void *block);
int tc_malloc_trim(size_t pad);
struct mallinfo2 tc_mallinfo2(void);
#else
#define ALLOC(name) name

#ifndef __cplusplus
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);
#pragma weak free_sized
#pragma weak free_aligned_sized
#endif
#pragma weak tcalloc_version
#pragma weak tcalloc_thread_flush
#pragma weak tcalloc_set_limit_handler
#pragma weak tcalloc_check_heap
#endif

/* As in glibc, uordblks leaves out the blocks that have a mapping of their own. */
static inline size_t bytes_in_use(void)
{
    struct mallinfo2 info = ALLOC(mallinfo2)();

    return info.uordblks + info.hblkhd;
}

#endif
