/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handing out batches of serial numbers. */
#include "debug/serial.h"

TC_THREAD_LOCAL uint64_t tc_last_serial;
uint64_t tc_serial_floor TC_LINE_ALIGNED;

static struct {
    uint64_t count;
} taken TC_LINE_ALIGNED;

void tc_serial_take_batch(void)
{
    tc_last_serial = tc_atomic_add(&taken.count, TC_SERIAL_BATCH) - TC_SERIAL_BATCH;
}

uint64_t tc_serial_divide(void)
{
    uint64_t now = tc_load_ordered(&taken.count);
    uint64_t floor = tc_load(&tc_serial_floor);
    while (floor < now && !tc_compare_swap(&tc_serial_floor, &floor, now))
        continue;
    return now;
}
