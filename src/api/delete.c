/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The twelve forms of operator delete. */
#include "api/operator.h"
#include "api/slow.h"

#if TC_HAS_OPERATORS

const char *const tc_anchor_delete = (const char *)&tc_anchor_new;

/* The size is checked only against the block's; see tc_slow_free_sized. */
TC_INLINE void free_sized_for(void *p, size_t size, size_t alignment, enum tc_call call)
{
    const struct tc_slab_entry *entry = tc_first_map_entry(p);
    if (tc_unlikely(!tc_fast_is_block(entry, p) || size > tc_fast_usable_size(entry) ||
                    !tc_fast_push(entry, p)))
        tc_slow_free_sized(p, size, alignment, call);
}

void tc_delete_by_size(void *p, size_t size, size_t alignment, enum tc_call call)
{
    free_sized_for(p, size, alignment, call);
}

BASE_OPERATOR(void, delete_object, "_ZdlPv", void *p)
{
    if (tc_likely(tc_fast_free(p)))
        return;
    if (hosts_delete_object)
        hosts_delete_object(p);
    else
        tc_slow_free(p, TC_CALL_DELETE);
}

BASE_OPERATOR(void, delete_array, "_ZdaPv", void *p)
{
    if (REPLACED(delete_object))
        (hosts_delete_array ? hosts_delete_array : delete_object)(p);
    else
        tc_free_for(p, TC_CALL_DELETE_ARRAY);
}

OPERATOR(void, delete_sized, "_ZdlPvm", void *p, size_t size)
{
    if (REPLACED(delete_object))
        delete_object(p);
    else
        free_sized_for(p, size, 1, TC_CALL_DELETE);
}

OPERATOR(void, delete_array_sized, "_ZdaPvm", void *p, size_t size)
{
    if (REPLACED(delete_array) || REPLACED(delete_object))
        delete_array(p);
    else
        free_sized_for(p, size, 1, TC_CALL_DELETE_ARRAY);
}

OPERATOR(void, delete_nothrow, "_ZdlPv" NOTHROW, void *p, TAG)
{
    if (REPLACED(delete_object))
        delete_object(p);
    else
        tc_free_for(p, TC_CALL_DELETE);
}

OPERATOR(void, delete_array_nothrow, "_ZdaPv" NOTHROW, void *p, TAG)
{
    if (REPLACED(delete_array) || REPLACED(delete_object))
        delete_array(p);
    else
        tc_free_for(p, TC_CALL_DELETE_ARRAY);
}

BASE_OPERATOR(void, delete_aligned, "_ZdlPv" ALIGN, void *p, size_t alignment)
{
    if (tc_likely(tc_fast_free(p)))
        return;
    if (hosts_delete_aligned)
        hosts_delete_aligned(p, alignment);
    else
        tc_slow_free(p, TC_CALL_DELETE);
}

BASE_OPERATOR(void, delete_array_aligned, "_ZdaPv" ALIGN, void *p, size_t alignment)
{
    if (REPLACED(delete_aligned))
        (hosts_delete_array_aligned ? hosts_delete_array_aligned : delete_aligned)(p, alignment);
    else
        tc_free_for(p, TC_CALL_DELETE_ARRAY);
}

OPERATOR(void, delete_aligned_sized, "_ZdlPvm" ALIGN, void *p, size_t size, size_t alignment)
{
    if (REPLACED(delete_aligned))
        delete_aligned(p, alignment);
    else
        free_sized_for(p, size, alignment, TC_CALL_DELETE);
}

OPERATOR(void, delete_array_aligned_sized, "_ZdaPvm" ALIGN, void *p, size_t size, size_t alignment)
{
    if (REPLACED(delete_array_aligned) || REPLACED(delete_aligned))
        delete_array_aligned(p, alignment);
    else
        free_sized_for(p, size, alignment, TC_CALL_DELETE_ARRAY);
}

OPERATOR(void, delete_aligned_nothrow, "_ZdlPv" ALIGN NOTHROW, void *p, size_t alignment, TAG)
{
    if (REPLACED(delete_aligned))
        delete_aligned(p, alignment);
    else
        tc_free_for(p, TC_CALL_DELETE);
}

OPERATOR(void, delete_array_aligned_nothrow, "_ZdaPv" ALIGN NOTHROW, void *p, size_t alignment, TAG)
{
    if (REPLACED(delete_array_aligned) || REPLACED(delete_aligned))
        delete_array_aligned(p, alignment);
    else
        tc_free_for(p, TC_CALL_DELETE_ARRAY);
}

#endif
