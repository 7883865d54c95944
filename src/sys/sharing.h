/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Counts of the operations that can make threads wait for each other: lock
 * acquisitions, and atomic writes outside a lock. Only a build with
 * TC_COUNT_SHARING keeps them.
 */
#ifndef TC_SYS_SHARING_H
#define TC_SYS_SHARING_H

#include "base/atomic.h"

enum tc_sharing {
    TC_ARENA_LOCKS,
    TC_SHARD_LOCKS,
    TC_GLOBAL_LOCKS,
    TC_ARENA_WRITES,
    TC_GLOBAL_WRITES,
    TC_SHARING_KINDS
};

extern TC_HIDDEN size_t tc_sharing_counts[TC_SHARING_KINDS];

TC_INLINE void tc_sharing_count(enum tc_sharing kind)
{
    if (TC_COUNT_SHARING)
        tc_atomic_add(&tc_sharing_counts[kind], 1);
}

void tc_sharing_print(void);

#endif
