/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiler marks, and the switches that select a special build. */
#ifndef TC_BASE_COMPILER_H
#define TC_BASE_COMPILER_H

#include "config.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TC_EXPORT __attribute__((visibility("default")))
/* On a variable's declaration: reach it directly, not through the global offset table. */
#define TC_HIDDEN __attribute__((visibility("hidden")))
#define TC_INLINE static inline __attribute__((always_inline))
/* A slow path: never inlined, so that its caller needs no stack frame for it. */
#define TC_SLOW __attribute__((noinline))
#define TC_COLD __attribute__((noinline, cold))
#define TC_NORETURN __attribute__((noreturn))
#define TC_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
/* The other TLS models may call malloc on a thread's first access. */
#define TC_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define TC_CACHE_LINE 64
#define TC_LINE_ALIGNED __attribute__((aligned(TC_CACHE_LINE)))

#define tc_likely(condition) __builtin_expect(!!(condition), 1)
#define tc_unlikely(condition) __builtin_expect(!!(condition), 0)
/* Hides what the compiler knows about a variable's value. */
#define tc_opaque(variable) __asm__ volatile("" : "+r"(variable))
/* For a value that will be returned. gcc would spend an instruction on moving it there. */
#ifdef __x86_64__
#define tc_in_result_register(variable) __asm__("" : "+a"(variable))
#else
#define tc_in_result_register(variable) ((void)0)
#endif
#define TC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Otherwise the C library is taken to be musl, which does not name itself. */
#ifdef __GLIBC__
#define TC_GLIBC 1
#else
#define TC_GLIBC 0
#endif

/* Assertions, lock ranks and the hook on kernel memory calls. */
#ifndef TC_TESTING
#define TC_TESTING 0
#endif
/* Export tc_malloc and so on instead of malloc, to run beside a sanitizer's allocator. */
#ifndef TC_PREFIXED
#define TC_PREFIXED 0
#endif
/* Whether this is the shared library, and not an archive. */
#if defined(PIC) && !TC_PREFIXED
#define TC_SHARED 1
#else
#define TC_SHARED 0
#endif
/* Count lock acquisitions and atomic writes; see sys/sharing.h. */
#ifndef TC_COUNT_SHARING
#define TC_COUNT_SHARING 0
#endif

#endif
