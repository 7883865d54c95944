/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 12, second half: replace blocks aligned for vectors, cache lines and pages. */
#include "workloads/replace.h"

static unsigned char *create_aligned(size_t size, size_t step)
{
    static const size_t alignments[] = {32, 64, 64, 32, 128, 64, 256, 4096};
    size_t alignment = alignments[step % LENGTH(alignments)];
    void *block;
    if (posix_memalign(&block, alignment, size) != 0)
        die("no block of %zu bytes aligned to %zu", size, alignment);
    return touch_ends(block, size, step);
}

REPLACING_WORKLOAD(LOG_UNIFORM, create_aligned)
