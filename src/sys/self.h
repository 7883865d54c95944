/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the diagnostic modes know of the calling thread. Only that thread touches it. */
#ifndef TC_SYS_SELF_H
#define TC_SYS_SELF_H

#include "base/atomic.h"

#define TC_THREAD_BITS 22

struct tc_self {
    uint32_t thread; /* the kernel's id, or 0 if not yet known */
    /* Nonzero inside a library that we have called. Its blocks are ordinary ones. */
    uint8_t inside;
};

extern TC_HIDDEN TC_THREAD_LOCAL struct tc_self tc_self;

uint32_t tc_self_learn_thread(void);

TC_INLINE uint32_t tc_self_thread(void)
{
    return tc_likely(tc_self.thread) ? tc_self.thread : tc_self_learn_thread();
}

#endif
