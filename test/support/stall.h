/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Stalls a thread at arbitrary instructions, as preemption does but far more often. A short test
 * then meets held locks and half-finished operations, even on one CPU.
 */
#ifndef TEST_SUPPORT_STALL_H
#define TEST_SUPPORT_STALL_H

#include <stdint.h>

/* Each thread has its own timer, between these two calls. A forked child has none. */
void stalls_begin(void);
void stalls_end(void);

/* Sets one stall for some microseconds from now, unless the last is yet to come. */
void stall_soon(uint64_t *random);

#endif
