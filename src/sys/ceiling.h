/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much memory the process may have. */
#ifndef TC_SYS_CEILING_H
#define TC_SYS_CEILING_H

#include "base/compiler.h"

enum tc_ceiling {
    TC_ENFORCED,  /* where the kernel would refuse memory, or kill */
    TC_THROTTLED, /* that, or where it would slow the process down: memory.high */
};

/*
 * The least of RAM and the limits of its cgroup and those above that, or SIZE_MAX if none is known.
 * `process` is its folder under /proc. This does not allocate, or change errno.
 */
size_t tc_memory_ceiling(const char *process, enum tc_ceiling kind);

#endif
