/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tests' own clock. With these defined, the linker leaves sys/clock.c in its archive. */
#include "sys/clock.h"

#include "unit/suite.h"

/* Not zero, which the allocator takes for "never". */
static uint64_t now_us = 1000000000;
static uint64_t us_per_look;

void tc_clock_init(void)
{
}

uint64_t tc_clock_ms(void)
{
    return now_us / 1000;
}

uint64_t tc_clock_us(void)
{
    return us_per_look ? now_us += us_per_look : now_us;
}

void advance_clock(uint64_t milliseconds)
{
    now_us += milliseconds * 1000;
}

void advance_clock_at_each_look(uint64_t microseconds)
{
    us_per_look = microseconds;
}
