/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 12, first half: replace blocks from calloc, which are read and then written sparsely. */
#include "workloads/replace.h"

static unsigned char *create_zeroed(size_t size, size_t step)
{
    unsigned char *block = checked(calloc(1, size));
    return touch_pages(block, size, step + block[0] + block[size / 2] + block[size - 1]);
}

REPLACING_WORKLOAD(INVERSE_SQUARE, create_zeroed)
