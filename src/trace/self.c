/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Thread ids and serial numbers. */
#include "trace/self.h"

#include "sys/kernel.h"

/* "used", or clang's link-time optimiser splits it into fields that take more room. */
__attribute__((used)) TC_THREAD_LOCAL struct tc_self tc_self;
uint64_t tc_serial_floor TC_LINE_ALIGNED;

static struct {
    uint64_t count;
} taken TC_LINE_ALIGNED;

uint32_t tc_self_learn_thread(void)
{
    return tc_self.thread = (uint32_t)tc_syscall3(SYS_gettid, 0, 0, 0);
}

void tc_serial_take_batch(void)
{
    tc_self.serial = tc_atomic_add(&taken.count, TC_SERIAL_BATCH) - TC_SERIAL_BATCH;
}

uint64_t tc_serial_divide(void)
{
    uint64_t now = tc_load_ordered(&taken.count);
    uint64_t floor = tc_load(&tc_serial_floor);
    while (floor < now && !tc_compare_swap(&tc_serial_floor, &floor, now))
        continue;
    return now;
}
