/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plays libtcalloc's part before preload/holds.c, with holds whose right totals are known. */
#include "common/util.h"
#include "sys/holds.h"

#include <stdalign.h>
#include <sys/syscall.h>
#include <unistd.h>

static int outer, inner;
static alignas(64) int counters[2];

static void drop(const int *lock)
{
    tc_holds_dropping(lock);
    tc_holds_carry_on();
}

__attribute__((noinline)) static void work_and_sleep(void)
{
    tc_holds_asking();
    tc_holds_taken(&outer);
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < start + 0.001)
        continue;
    usleep(20000);
    drop(&outer);
}

__attribute__((noinline)) static void nest(void)
{
    tc_holds_asking();
    tc_holds_taken(&outer);
    tc_holds_asking();
    tc_holds_system_call(SYS_futex);
    tc_holds_written(&inner);
    tc_holds_taken(&inner);
    tc_holds_system_call(SYS_madvise);
    tc_holds_written(&counters[0]);
    tc_holds_written(&counters[1]);
    drop(&inner);
    drop(&outer);
    tc_holds_system_call(SYS_mmap);
}

int main(void)
{
    if (tc_holds_asking == NULL)
        die("preload/holds.so must be preloaded");
    for (int i = 0; i < 3; i++)
        work_and_sleep();
    nest();
    return 0;
}
