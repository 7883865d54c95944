/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tests' own clock. With these defined, the linker leaves sys/clock.c in its archive. */
#include "sys/clock.h"

#include "unit/suite.h"

/* Not zero, which the allocator takes for "never". */
static uint64_t now_ms = 1000000;

void tc_clock_init(void)
{
}

uint64_t tc_clock_ms(void)
{
    return now_ms;
}

void advance_clock(uint64_t milliseconds)
{
    now_ms += milliseconds;
}
