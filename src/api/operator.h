/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The C++ operators are C functions under their mangled names. The static
 * library leaves them out: there the C++ runtime's own operators call malloc.
 *
 * The standard defines most forms in terms of a simpler one, which a program may
 * replace. So each form first checks that the simpler ones are still ours, by
 * comparing the address that the dynamic linker chose with our own.
 */
#ifndef TC_API_OPERATOR_H
#define TC_API_OPERATOR_H

#include "base/compiler.h"

#if defined(PIC) && !TC_PREFIXED
#define TC_HAS_OPERATORS 1
#else
#define TC_HAS_OPERATORS 0
#endif

/* Declares our definition, and the exported name as the dynamic linker resolves it. */
#define OPERATOR(result, name, symbol, ...)                                                        \
    static result own_##name(__VA_ARGS__);                                                         \
    TC_EXPORT result name(__VA_ARGS__) __asm__(symbol) __attribute__((weak, alias("own_" #name))); \
    static TC_LINE_ALIGNED result own_##name(__VA_ARGS__)

#define ALIGN "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"
#define TAG __attribute__((unused)) nothrow_t tag

TC_INLINE bool differ(const void *resolved, const void *own)
{
    /* The compiler takes an alias for its target, and would fold the comparison. */
    tc_opaque(resolved);
    return tc_unlikely(resolved != own);
}

#define REPLACED(name) differ((const void *)(name), (const void *)own_##name)

typedef const void *nothrow_t;

#endif
