/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * System calls made directly. No preloaded library can wrap them, so they are
 * safe under a lock, and they leave errno alone: a failure returns -errno.
 */
#ifndef TC_SYS_KERNEL_H
#define TC_SYS_KERNEL_H

#include "base/compiler.h"
#include "sys/holds.h"

#include <sys/syscall.h>

TC_INLINE long tc_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    tc_holds(system_call(number));
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#endif
}

TC_INLINE long tc_syscall3(long number, long a, long b, long c)
{
    return tc_syscall(number, a, b, c, 0, 0, 0);
}

#endif
