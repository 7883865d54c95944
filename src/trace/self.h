/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the debug layer keeps for each thread. Only that thread touches it. */
#ifndef TC_TRACE_SELF_H
#define TC_TRACE_SELF_H

#include "base/atomic.h"

#define TC_THREAD_BITS 22
#define TC_SERIAL_BITS 40
/* Serial numbers that a thread takes at once: less sharing, against gaps in the numbering. */
#define TC_SERIAL_BATCH 256

struct tc_self {
    uint64_t serial; /* the last one used */
    uint32_t thread; /* the kernel's id, or 0 if not yet known */
    uint8_t shard;   /* of the quarantine */
    /* Nonzero inside a library that this layer has called. Its blocks are ordinary ones. */
    uint8_t inside;
};

extern TC_HIDDEN TC_THREAD_LOCAL struct tc_self tc_self;
extern TC_HIDDEN uint64_t tc_serial_floor;

uint32_t tc_self_learn_thread(void);
void tc_serial_take_batch(void);

/* Every serial number given before this call is at most the result, and every later one above. */
uint64_t tc_serial_divide(void);

TC_INLINE uint32_t tc_self_thread(void)
{
    return tc_likely(tc_self.thread) ? tc_self.thread : tc_self_learn_thread();
}

/* From 1. They rise within a thread, and are the same in each run of a program with one thread. */
TC_INLINE uint64_t tc_serial_next(void)
{
    if (tc_unlikely(tc_self.serial % TC_SERIAL_BATCH == 0 ||
                    tc_self.serial < tc_load(&tc_serial_floor)))
        tc_serial_take_batch();
    return ++tc_self.serial;
}

#endif
