/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Serial numbers for debug blocks. */
#ifndef TC_DEBUG_SERIAL_H
#define TC_DEBUG_SERIAL_H

#include "base/atomic.h"

#define TC_SERIAL_BITS 40
/* Numbers that a thread takes at once: less sharing, against gaps in the numbering. */
#define TC_SERIAL_BATCH 256

extern TC_HIDDEN TC_THREAD_LOCAL uint64_t tc_last_serial;
/* No number up to this one may be given any more, even from a batch that a thread holds. */
extern TC_HIDDEN uint64_t tc_serial_floor;

void tc_serial_take_batch(void);

/* Every serial number given before this call is at most the result, and every later one above. */
uint64_t tc_serial_divide(void);

/* From 1. They rise within a thread, and are the same in each run of a program with one thread. */
TC_INLINE uint64_t tc_serial_next(void)
{
    if (tc_unlikely(tc_last_serial % TC_SERIAL_BATCH == 0 ||
                    tc_last_serial < tc_load(&tc_serial_floor)))
        tc_serial_take_batch();
    return ++tc_last_serial;
}

#endif
