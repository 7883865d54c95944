/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* liburcu's lists and lock-free stack, inline, so that the library does not link against it. */
#ifndef TC_BASE_URCU_H
#define TC_BASE_URCU_H

#include "base/compiler.h"

#define _LGPL_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include <urcu/uatomic.h>

/* ThreadSanitizer sees the compiler's atomics, but not liburcu's assembly. */
#undef uatomic_cmpxchg
#undef uatomic_xchg
#define uatomic_cmpxchg(p, old, value) __sync_val_compare_and_swap(p, old, value)
#define uatomic_xchg(p, value) __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST)

#include <urcu/hlist.h>
#include <urcu/lfstack.h>
#include <urcu/list.h>

#endif
