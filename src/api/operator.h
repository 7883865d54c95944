/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The C++ operators are C functions under their mangled names. They are weak, so
 * that a program's own take their place in a static link too.
 *
 * The standard defines most forms in terms of a simpler one, which a program may
 * replace. So each form first checks that the simpler ones are still ours, by
 * comparing the address that the dynamic linker chose with our own.
 */
#ifndef TC_API_OPERATOR_H
#define TC_API_OPERATOR_H

#include "api/exports.h"
#include "api/host.h"
#include "trace/event.h"

#define TC_HAS_OPERATORS (!TC_PREFIXED)

/* Each refers to the other, so that a program takes all the operators from the archive, or none. */
extern TC_HIDDEN const char *const tc_anchor_new, *const tc_anchor_delete;
extern TC_HIDDEN const char tc_anchor_gperftools_new;

/* Declares our definition, and the exported name as the dynamic linker resolves it. */
#define DECLARE_OPERATOR(result, name, symbol, ...) \
    static result own_##name(__VA_ARGS__);          \
    TC_EXPORT result name(__VA_ARGS__) __asm__(symbol) __attribute__((weak, alias("own_" #name)))

#define OPERATOR(result, name, symbol, ...)              \
    DECLARE_OPERATOR(result, name, symbol, __VA_ARGS__); \
    static TC_LINE_ALIGNED result own_##name(__VA_ARGS__)

/*
 * An operator that others are defined by, and so may ask REPLACED about. If a program that is not
 * a PIE takes its address, that address is a stub in the program, even though the calls reach us.
 * In a guest, the host's operator counts as a replacement, and hosts_NAME leads to it. The
 * constructor runs after the library's, and before those of the code around it.
 */
#define BASE_OPERATOR(result, name, symbol, ...)                             \
    DECLARE_OPERATOR(result, name, symbol, __VA_ARGS__);                     \
    static const void *chosen_##name = (const void *)(name);                 \
    static __typeof__(own_##name) *hosts_##name;                             \
    __attribute__((constructor(102))) static void choose_##name(void)        \
    {                                                                        \
        if (REPLACED(name) && tc_first_export(symbol) == (void *)own_##name) \
            chosen_##name = (const void *)own_##name;                        \
        if (!REPLACED(name) && (hosts_##name = tc_host_operator(symbol)))    \
            chosen_##name = (const void *)hosts_##name;                      \
    }                                                                        \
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

#define REPLACED(name) differ(chosen_##name, (const void *)own_##name)

typedef const void *nothrow_t;

/* What the operators do when none is replaced. Zero stands for no alignment, but 1 in the last. */
void *tc_new_or_throw(size_t size, enum tc_call call);
void *tc_new_aligned_or_throw(size_t size, size_t alignment, enum tc_call call);
void *tc_new_or_null(size_t size, size_t alignment, enum tc_call call);
void tc_delete_by_size(void *p, size_t size, size_t alignment, enum tc_call call);

#endif
