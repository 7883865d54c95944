/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resident count, its limit and its history. */
#include "span/resident.h"

#include "base/shown.h"
#include "base/tuning.h"
#include "sys/options.h"
#include "sys/sharing.h"

struct tc_resident tc_resident TC_LINE_ALIGNED;
TC_SHOW(tc_resident);
bool tc_review_is_due TC_LINE_ALIGNED;

static bool passes_limit(size_t bytes)
{
    size_t limit = tc_load(&tc_options.limit);
    return limit && bytes > limit;
}

bool tc_resident_reserve(size_t size)
{
    tc_sharing_count(TC_GLOBAL_WRITES);
    size_t bytes = tc_load(&tc_resident.bytes);
    do {
        if (passes_limit(bytes + size))
            return false;
    } while (!tc_compare_swap(&tc_resident.bytes, &bytes, bytes + size));
    return true;
}

/* The peak is not read off `bytes`, which may include another thread's hopeless reservation. */
void tc_resident_confirm(size_t size)
{
    size_t below = tc_load(&tc_resident.below_peak);
    while (below && !tc_compare_swap(&tc_resident.below_peak, &below, tc_excess(below, size)))
        continue;
    if (size > below)
        tc_atomic_add(&tc_resident.peak, size - below);
    /* By compare and swap, or two threads could both count the last purged bytes. */
    size_t refaulted = tc_load(&tc_resident.refaulted);
    for (size_t missing;
         (missing = tc_excess(tc_load(&tc_resident.purged), refaulted)) &&
         !tc_compare_swap(&tc_resident.refaulted, &refaulted, refaulted + tc_min(missing, size));)
        continue;
    if (tc_atomic_add(&tc_resident.growth, size) >= TC_REVIEW_STEP)
        tc_ask_for_review();
}

void tc_resident_cancel(size_t size)
{
    tc_sharing_count(TC_GLOBAL_WRITES);
    tc_assert(tc_load(&tc_resident.bytes) >= size);
    tc_atomic_sub(&tc_resident.bytes, size);
}

bool tc_resident_add(size_t size)
{
    if (!tc_resident_reserve(size))
        return false;
    tc_resident_confirm(size);
    return true;
}

void tc_resident_write_off(size_t size, bool purged)
{
    if (purged)
        tc_atomic_add(&tc_resident.purged, size);
    /* First, or another thread could take the room and count it as a new peak. */
    tc_atomic_add(&tc_resident.below_peak, size);
    tc_resident_cancel(size);
}

void tc_resident_remove(size_t size)
{
    tc_resident_write_off(size, true);
}

bool tc_resident_at_limit(size_t size)
{
    return passes_limit(tc_resident_bytes() + size);
}
