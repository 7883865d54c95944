/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The eight forms of operator new. */
#include "api/cxx.h"
#include "api/operator.h"
#include "api/slow.h"

#if TC_HAS_OPERATORS

const char *const tc_anchor_new = (const char *)&tc_anchor_delete;
__attribute__((used)) static const char *const ANCHOR = &tc_anchor_gperftools_new;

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

/* What a nothrow form has to do that runs the program's code, which may throw. */
struct attempt {
    size_t size;
    size_t alignment; /* zero for a form that takes none */
    enum tc_call call;
    void *block;
};

static void ask_new_handler(void *argument)
{
    struct attempt *attempt = argument;
    size_t alignment = attempt->alignment ? attempt->alignment : TC_ALIGNMENT;
    attempt->block = tc_cxx_retry(attempt->size, alignment, attempt->call);
}

static void call_throwing_form(void *argument);

static TC_SLOW void *slow_nothrow(size_t size, size_t alignment, enum tc_call call, bool replaced)
{
    struct attempt attempt = {size, alignment, call, NULL};
    if (!replaced)
        attempt.block = try_new_aligned(size, alignment ? alignment : TC_ALIGNMENT, call);
    if (!attempt.block)
        tc_cxx_try(replaced ? call_throwing_form : ask_new_handler, &attempt);
    return attempt.block;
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
TC_INLINE void *nothrow(size_t size, size_t alignment, enum tc_call call, bool replaced)
{
    void *block = NULL;
    if (tc_likely(!replaced && (alignment ? fast_aligned(size, alignment, &block)
                                          : tc_fast_alloc(size, &block))))
        return block;
    return slow_nothrow(size, alignment, call, replaced);
}

void *tc_new_or_throw(size_t size, enum tc_call call)
{
    return throwing(size, call);
}

void *tc_new_aligned_or_throw(size_t size, size_t alignment, enum tc_call call)
{
    return throwing_aligned(size, alignment, call);
}

void *tc_new_or_null(size_t size, size_t alignment, enum tc_call call)
{
    return nothrow(size, alignment, call, false);
}

#define MAY_PASS_ON(name) (REPLACED(name) || tc_may_be_guest())

static TC_SLOW void *pass_on(size_t size, enum tc_call call);
static TC_SLOW void *pass_on_aligned(size_t size, size_t alignment, enum tc_call call);

BASE_OPERATOR(void *, new_object, "_Znwm", size_t size)
{
    return tc_may_be_guest() ? pass_on(size, TC_CALL_NEW) : throwing(size, TC_CALL_NEW);
}

BASE_OPERATOR(void *, new_array, "_Znam", size_t size)
{
    return MAY_PASS_ON(new_object) ? pass_on(size, TC_CALL_NEW_ARRAY)
                                   : throwing(size, TC_CALL_NEW_ARRAY);
}

BASE_OPERATOR(void *, new_aligned, "_Znwm" ALIGN, size_t size, size_t alignment)
{
    return tc_may_be_guest() ? pass_on_aligned(size, alignment, TC_CALL_NEW)
                             : throwing_aligned(size, alignment, TC_CALL_NEW);
}

BASE_OPERATOR(void *, new_array_aligned, "_Znam" ALIGN, size_t size, size_t alignment)
{
    return MAY_PASS_ON(new_aligned) ? pass_on_aligned(size, alignment, TC_CALL_NEW_ARRAY)
                                    : throwing_aligned(size, alignment, TC_CALL_NEW_ARRAY);
}

/* To the simpler form that the program has replaced, or in a guest to the host, if either is so. */
static void *pass_on(size_t size, enum tc_call call)
{
    if (call == TC_CALL_NEW_ARRAY && REPLACED(new_object))
        return (hosts_new_array ? hosts_new_array : new_object)(size);
    if (!tc_is_guest())
        return throwing(size, call);
    return hosts_new_object ? hosts_new_object(size) : tc_cxx_new_from_host(size, TC_ALIGNMENT);
}

static void *pass_on_aligned(size_t size, size_t alignment, enum tc_call call)
{
    if (call == TC_CALL_NEW_ARRAY && REPLACED(new_aligned))
        return (hosts_new_array_aligned ? hosts_new_array_aligned : new_aligned)(size, alignment);
    if (!tc_is_guest())
        return throwing_aligned(size, alignment, call);
    return (hosts_new_aligned ? hosts_new_aligned : tc_cxx_new_from_host)(size, alignment);
}

static void call_throwing_form(void *argument)
{
    struct attempt *attempt = argument;
    bool array = attempt->call == TC_CALL_NEW_ARRAY;
    if (attempt->alignment)
        attempt->block =
            (array ? new_array_aligned : new_aligned)(attempt->size, attempt->alignment);
    else
        attempt->block = (array ? new_array : new_object)(attempt->size);
}

OPERATOR(void *, new_nothrow, "_Znwm" NOTHROW, size_t size, TAG)
{
    return nothrow(size, 0, TC_CALL_NEW, MAY_PASS_ON(new_object));
}

OPERATOR(void *, new_array_nothrow, "_Znam" NOTHROW, size_t size, TAG)
{
    return nothrow(size, 0, TC_CALL_NEW_ARRAY, REPLACED(new_array) || MAY_PASS_ON(new_object));
}

OPERATOR(void *, new_aligned_nothrow, "_Znwm" ALIGN NOTHROW, size_t size, size_t alignment, TAG)
{
    return nothrow(size, alignment, TC_CALL_NEW, MAY_PASS_ON(new_aligned));
}

OPERATOR(void *, new_array_aligned_nothrow, "_Znam" ALIGN NOTHROW, size_t size, size_t alignment,
         TAG)
{
    return nothrow(size, alignment, TC_CALL_NEW_ARRAY,
                   REPLACED(new_array_aligned) || MAY_PASS_ON(new_aligned));
}

#endif
