/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A coarse clock that costs a few nanoseconds and no system call. */
#ifndef TC_SYS_CLOCK_H
#define TC_SYS_CLOCK_H

#include "base/compiler.h"

void tc_clock_init(void);
/* Monotonic milliseconds, in steps of the kernel's tick. */
uint64_t tc_clock_ms(void);
/* The exact clock, which costs some tens of nanoseconds. */
uint64_t tc_clock_us(void);

#endif
