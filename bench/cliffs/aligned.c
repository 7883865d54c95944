/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replace blocks whose alignment is many times their size. */
#include "workloads/replace.h"

static unsigned char *create_aligned(size_t size, size_t step)
{
    return touch_pages(aligned_alloc(256 * KIB, size), size, step);
}

REPLACING_WORKLOAD(UNIFORM, create_aligned)
