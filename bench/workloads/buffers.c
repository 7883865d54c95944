/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 10: replace large buffers at random, writing every byte of each. */
#include "workloads/replace.h"

static unsigned char *create_written(size_t size, size_t step)
{
    return memset(checked(malloc(size)), (unsigned char)step, size);
}

REPLACING_WORKLOAD(UNIFORM, create_written)
