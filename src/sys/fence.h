/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A memory fence in every thread at once, by membarrier, so that fast paths need none of their own.
 *
 * A seccomp filter can come at any time, and may kill the process for that call or for asking
 * whether it is allowed. So only membarrier=1 allows it, and each caller can also wait instead.
 */
#ifndef TC_SYS_FENCE_H
#define TC_SYS_FENCE_H

#include "sys/kernel.h"
#include "sys/options.h"

/* <linux/membarrier.h> does not come with musl. */
enum { TC_MEMBARRIER_PRIVATE_EXPEDITED = 8, TC_MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 16 };

TC_INLINE bool tc_membarrier(long command)
{
    return tc_load(&tc_options.membarrier) && tc_syscall3(SYS_membarrier, command, 0, 0) == 0;
}

/* For when the options change. With several threads, the first time takes milliseconds. */
TC_INLINE void tc_fence_prepare(void)
{
    tc_membarrier(TC_MEMBARRIER_REGISTER_PRIVATE_EXPEDITED);
}

/* True if the other threads now see this one's earlier stores, and this one theirs. */
TC_INLINE bool tc_fence_all_threads(void)
{
    return tc_membarrier(TC_MEMBARRIER_PRIVATE_EXPEDITED);
}

#endif
