/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The thread's id. */
#include "sys/self.h"

#include "sys/kernel.h"

/* "used", or clang's link-time optimiser splits it into fields that take more room. */
__attribute__((used)) TC_THREAD_LOCAL struct tc_self tc_self;

uint32_t tc_self_learn_thread(void)
{
    return tc_self.thread = (uint32_t)tc_syscall3(SYS_gettid, 0, 0, 0);
}
