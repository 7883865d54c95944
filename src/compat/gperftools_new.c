/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The C++ functions of <gperftools/tcmalloc.h>. They do what our operators do, whether or not the
 * program has replaced those.
 */
#include "api/cxx.h"
#include "api/operator.h"
#include "api/slow.h"
#include "compat/export.h"

#if TC_HAS_OPERATORS

const char tc_anchor_gperftools_new;

/* The forms for an object and for an array differ only in the call that they record. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they make definitions */
#define DEFINE_NEW(name, call)                                                 \
    TC_COMPAT void *name(size_t size)                                          \
    {                                                                          \
        return tc_new_or_throw(size, call);                                    \
    }                                                                          \
    TC_COMPAT void *name##_aligned(size_t size, size_t alignment)              \
    {                                                                          \
        return tc_new_aligned_or_throw(size, alignment, call);                 \
    }                                                                          \
    TC_COMPAT void *name##_nothrow(size_t size, TAG)                           \
    {                                                                          \
        return tc_new_or_null(size, 0, call);                                  \
    }                                                                          \
    TC_COMPAT void *name##_aligned_nothrow(size_t size, size_t alignment, TAG) \
    {                                                                          \
        return tc_new_or_null(size, alignment, call);                          \
    }

#define DEFINE_DELETE(name, call)                                                   \
    TC_COMPAT void name(void *p)                                                    \
    {                                                                               \
        tc_free_for(p, call);                                                       \
    }                                                                               \
    TC_COMPAT void name##_nothrow(void *p, TAG)                                     \
    {                                                                               \
        tc_free_for(p, call);                                                       \
    }                                                                               \
    TC_COMPAT void name##_aligned(void *p, TC_UNUSED size_t alignment)              \
    {                                                                               \
        tc_free_for(p, call);                                                       \
    }                                                                               \
    TC_COMPAT void name##_aligned_nothrow(void *p, TC_UNUSED size_t alignment, TAG) \
    {                                                                               \
        tc_free_for(p, call);                                                       \
    }                                                                               \
    TC_COMPAT void name##_sized(void *p, size_t size)                               \
    {                                                                               \
        tc_delete_by_size(p, size, 1, call);                                        \
    }                                                                               \
    TC_COMPAT void name##_sized_aligned(void *p, size_t size, size_t alignment)     \
    {                                                                               \
        tc_delete_by_size(p, size, alignment, call);                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_NEW(tc_new, TC_CALL_NEW)
DEFINE_NEW(tc_newarray, TC_CALL_NEW_ARRAY)
DEFINE_DELETE(tc_delete, TC_CALL_DELETE)
DEFINE_DELETE(tc_deletearray, TC_CALL_DELETE_ARRAY)

#endif
