/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resident count and its limit. */
#include "span/resident.h"

#include "span/policy.h"
#include "sys/options.h"
#include "sys/sharing.h"

static struct {
    size_t bytes;
    size_t growth;
} resident TC_LINE_ALIGNED;

bool tc_review_is_due TC_LINE_ALIGNED;

static bool passes_limit(size_t bytes)
{
    size_t limit = tc_load(&tc_options.limit);
    return limit && bytes > limit;
}

bool tc_resident_add(size_t size)
{
    tc_sharing_count(TC_GLOBAL_WRITES);
    size_t bytes = tc_load(&resident.bytes);
    do {
        if (passes_limit(bytes + size))
            return false;
    } while (!tc_compare_swap(&resident.bytes, &bytes, bytes + size));
    if (tc_atomic_add(&resident.growth, size) >= TC_REVIEW_STEP)
        tc_store(&tc_review_is_due, true);
    return true;
}

void tc_resident_remove(size_t size)
{
    tc_sharing_count(TC_GLOBAL_WRITES);
    tc_assert(tc_load(&resident.bytes) >= size);
    tc_atomic_sub(&resident.bytes, size);
}

size_t tc_resident_bytes(void)
{
    return tc_load(&resident.bytes);
}

bool tc_resident_at_limit(size_t size)
{
    return passes_limit(tc_resident_bytes() + size);
}

size_t tc_resident_take_growth(void)
{
    return tc_load(&resident.growth) ? tc_exchange(&resident.growth, 0) : 0;
}
