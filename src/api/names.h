/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names that the standard functions are exported under. */
#ifndef TC_API_NAMES_H
#define TC_API_NAMES_H

#include "base/compiler.h"

#if TC_PREFIXED
#define TC_NAME(name) tc_##name
#else
#define TC_NAME(name) name
#endif

#define TC_QUOTE(name) #name
#define TC_QUOTE_EXPANDED(name) TC_QUOTE(name)

#if __has_attribute(copy)
#define TC_LIKE(target) copy(TC_NAME(target))
#else
#define TC_LIKE(target)
#endif

/* Exports the standard function `target` under a second name too. */
#define TC_ALIAS(name, target)                          \
    TC_EXPORT __typeof__(TC_NAME(target)) TC_NAME(name) \
        __attribute__((alias(TC_QUOTE_EXPANDED(TC_NAME(target))), TC_LIKE(target)))

/* The same for one of gperftools' names; see compat/export.h. The prefixed build has those. */
#if TC_PREFIXED
#define TC_GPERFTOOLS_ALIAS(name, target) struct tc_no_alias
#else
#define TC_GPERFTOOLS_ALIAS(name, target)      \
    TC_EXPORT __typeof__(target) TC_NAME(name) \
        __attribute__((weak, alias(#target), TC_LIKE(target)))
#endif

/* An exported function with a fast path, which then spans as few cache lines as it can. */
#define TC_ENTRY TC_EXPORT TC_LINE_ALIGNED __attribute__((hot))

#endif
