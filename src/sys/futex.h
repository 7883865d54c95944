/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The futex calls, which every seccomp filter allows to a threaded program. */
#ifndef TC_SYS_FUTEX_H
#define TC_SYS_FUTEX_H

#include "sys/kernel.h"

#include <errno.h>
#include <time.h>

/* <linux/futex.h> does not come with musl. */
enum { TC_FUTEX_WAIT = 0, TC_FUTEX_WAKE = 1, TC_FUTEX_CMP_REQUEUE = 4, TC_FUTEX_PRIVATE = 128 };

/* Sleeps if the word has this value. `limit` may be NULL. It can return early, with true. */
TC_INLINE bool tc_futex_wait(const uint32_t *word, uint32_t value, const struct timespec *limit)
{
    return tc_syscall(SYS_futex, (long)word, TC_FUTEX_WAIT | TC_FUTEX_PRIVATE, value, (long)limit,
                      0, 0) != -ETIMEDOUT;
}

TC_INLINE void tc_futex_wake(const uint32_t *word, int sleepers)
{
    tc_syscall3(SYS_futex, (long)word, TC_FUTEX_WAKE | TC_FUTEX_PRIVATE, sleepers);
}

/* A requeue of no sleepers has the kernel compare the word, and do nothing else. */
TC_INLINE bool tc_futex_is_nonzero(const void *word)
{
    return tc_syscall(SYS_futex, (long)word, TC_FUTEX_CMP_REQUEUE | TC_FUTEX_PRIVATE, 0, 0,
                      (long)word, 0) == -EAGAIN;
}

TC_INLINE void tc_futex_wait_ms(const uint32_t *word, uint32_t value, unsigned ms)
{
    struct timespec time = {ms / 1000, (long)(ms % 1000) * 1000000};
    tc_futex_wait(word, value, &time);
}

/* A futex that nobody wakes: a sleep that any seccomp filter allows to a threaded program. */
TC_INLINE void tc_sleep_ms(unsigned ms)
{
    uint32_t word = 0;
    tc_futex_wait_ms(&word, 0, ms);
}

#endif
