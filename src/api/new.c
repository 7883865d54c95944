/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The eight forms of operator new. */
#include "api/cxx.h"
#include "api/operator.h"
#include "api/slow.h"

#if TC_HAS_OPERATORS

static TC_SLOW void *slow_new(size_t size, enum tc_call call)
{
    void *block = tc_slow_alloc(size, call);
    return tc_likely(block) ? block : tc_cxx_retry_or_throw(size, TC_ALIGNMENT, call);
}

TC_INLINE void *try_new_aligned(size_t size, size_t alignment, enum tc_call call)
{
    return tc_is_power_of_two(alignment) ? tc_slow_alloc_aligned(size, alignment, call) : NULL;
}

static TC_SLOW void *slow_new_aligned(size_t size, size_t alignment, enum tc_call call)
{
    void *block = try_new_aligned(size, alignment, call);
    return tc_likely(block) ? block : tc_cxx_retry_or_throw(size, alignment, call);
}

TC_INLINE bool fast_aligned(size_t size, size_t alignment, void **block)
{
    return tc_likely(tc_is_power_of_two(alignment)) &&
           tc_fast_alloc_aligned(size, alignment, block);
}

/*
 * A nothrow form that has to run the program's code, which may throw. C cannot
 * catch, so the runtime's own form does the job, and calls the throwing one.
 */
static TC_SLOW void *slow_nothrow(size_t size, size_t alignment, enum tc_call call, bool replaced,
                                  const char *symbol, void **cached)
{
    static const char tag;
    if (!replaced) {
        void *block = try_new_aligned(size, alignment ? alignment : TC_ALIGNMENT, call);
        if (block || !tc_cxx_has_new_handler())
            return block;
    }
    void *function = tc_load(cached);
    if (!function)
        tc_store(cached, function = tc_cxx_runtime_function(symbol));
    if (!function)
        return NULL;
    return alignment ? ((void *(*)(size_t, size_t, nothrow_t))function)(size, alignment, &tag)
                     : ((void *(*)(size_t, nothrow_t))function)(size, &tag);
}

TC_INLINE void *throwing(size_t size, enum tc_call call)
{
    void *block;
    return tc_likely(tc_fast_alloc(size, &block)) ? block : slow_new(size, call);
}

TC_INLINE void *throwing_aligned(size_t size, size_t alignment, enum tc_call call)
{
    void *block;
    return tc_likely(fast_aligned(size, alignment, &block))
               ? block
               : slow_new_aligned(size, alignment, call);
}

/* An alignment of zero stands for a form that takes none. */
TC_INLINE void *nothrow(size_t size, size_t alignment, enum tc_call call, bool replaced,
                        const char *symbol, void **cached)
{
    void *block = NULL;
    if (tc_likely(!replaced && (alignment ? fast_aligned(size, alignment, &block)
                                          : tc_fast_alloc(size, &block))))
        return block;
    return slow_nothrow(size, alignment, call, replaced, symbol, cached);
}

OPERATOR(void *, new_object, "_Znwm", size_t size)
{
    return throwing(size, TC_CALL_NEW);
}

OPERATOR(void *, new_array, "_Znam", size_t size)
{
    return REPLACED(new_object) ? new_object(size) : throwing(size, TC_CALL_NEW_ARRAY);
}

OPERATOR(void *, new_aligned, "_Znwm" ALIGN, size_t size, size_t alignment)
{
    return throwing_aligned(size, alignment, TC_CALL_NEW);
}

OPERATOR(void *, new_array_aligned, "_Znam" ALIGN, size_t size, size_t alignment)
{
    return REPLACED(new_aligned) ? new_aligned(size, alignment)
                                 : throwing_aligned(size, alignment, TC_CALL_NEW_ARRAY);
}

OPERATOR(void *, new_nothrow, "_Znwm" NOTHROW, size_t size, TAG)
{
    static void *runtime_form;
    return nothrow(size, 0, TC_CALL_NEW, REPLACED(new_object), "_Znwm" NOTHROW, &runtime_form);
}

OPERATOR(void *, new_array_nothrow, "_Znam" NOTHROW, size_t size, TAG)
{
    static void *runtime_form;
    return nothrow(size, 0, TC_CALL_NEW_ARRAY, REPLACED(new_array) || REPLACED(new_object),
                   "_Znam" NOTHROW, &runtime_form);
}

OPERATOR(void *, new_aligned_nothrow, "_Znwm" ALIGN NOTHROW, size_t size, size_t alignment, TAG)
{
    static void *runtime_form;
    return nothrow(size, alignment, TC_CALL_NEW, REPLACED(new_aligned), "_Znwm" ALIGN NOTHROW,
                   &runtime_form);
}

OPERATOR(void *, new_array_aligned_nothrow, "_Znam" ALIGN NOTHROW, size_t size, size_t alignment,
         TAG)
{
    static void *runtime_form;
    return nothrow(size, alignment, TC_CALL_NEW_ARRAY,
                   REPLACED(new_array_aligned) || REPLACED(new_aligned), "_Znam" ALIGN NOTHROW,
                   &runtime_form);
}

#endif
