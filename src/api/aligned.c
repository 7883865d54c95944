/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The aligned allocation functions, each with its own rules for a bad alignment. */
#include "api/names.h"
#include "api/slow.h"
#include "api/startup.h"
#include "sys/memory.h"

#include <errno.h>

const char tc_anchor_aligned;

static TC_COLD void *refuse_alignment(void)
{
    errno = EINVAL;
    return NULL;
}

TC_ENTRY void *TC_NAME(aligned_alloc)(size_t alignment, size_t size)
{
    if (tc_unlikely(!tc_is_power_of_two(alignment)))
        return refuse_alignment();
    return tc_alloc_aligned_for(size, alignment, TC_CALL_ALIGNED_ALLOC);
}

TC_ENTRY void *TC_NAME(memalign)(size_t alignment, size_t size)
{
    if (tc_unlikely(alignment > SIZE_MAX / 2 + 1))
        return refuse_alignment();
    return tc_alloc_aligned_for(size, tc_memalign_alignment(alignment), TC_CALL_MEMALIGN);
}

TC_ENTRY int TC_NAME(posix_memalign)(void **result, size_t alignment, size_t size)
{
    if (tc_unlikely(alignment < sizeof(void *) || !tc_is_power_of_two(alignment)))
        return EINVAL;
    void *block = tc_alloc_aligned_for(size, alignment, TC_CALL_POSIX_MEMALIGN);
    if (tc_unlikely(!block))
        return ENOMEM;
    *result = block;
    return 0;
}

static size_t page_size(void)
{
    tc_started_cache();
    return tc_page_size;
}

TC_EXPORT void *TC_NAME(valloc)(size_t size)
{
    return tc_alloc_aligned_for(size, page_size(), TC_CALL_VALLOC);
}

TC_EXPORT void *TC_NAME(pvalloc)(size_t size)
{
    size_t page = page_size();
    size = tc_round_up(tc_min(tc_max(size, 1), TC_SIZE_MAX), page);
    return tc_alloc_aligned_for(size, page, TC_CALL_PVALLOC);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names */
TC_ALIAS(__libc_memalign, memalign);
TC_ALIAS(__libc_valloc, valloc);
TC_ALIAS(__libc_pvalloc, pvalloc);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

TC_GPERFTOOLS_ALIAS(tc_memalign, memalign);
TC_GPERFTOOLS_ALIAS(tc_posix_memalign, posix_memalign);
TC_GPERFTOOLS_ALIAS(tc_valloc, valloc);
TC_GPERFTOOLS_ALIAS(tc_pvalloc, pvalloc);
