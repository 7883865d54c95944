/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the model test calls and glibc lacks, so that the test can run on glibc too. */
#include "support/allocator.h"

void free_sized(void *block, size_t size)
{
    (void)size;
    free(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    free_sized(block, size);
}

void tcalloc_thread_flush(void)
{
}

void tcalloc_check_heap(void)
{
}
