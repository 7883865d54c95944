/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Following glibc's threshold, and resetting advice. */
#include "span/advice.h"

#include "span/bets.h"

#define FIRST_GLIBC_THRESHOLD (128 * TC_KIB)
#define LAST_GLIBC_THRESHOLD (32 * TC_MIB)
/* glibc compares a size with its header added and rounded up. */
#define GLIBC_OVERHEAD 32

size_t tc_least_mapped_by_glibc = FIRST_GLIBC_THRESHOLD - GLIBC_OVERHEAD;

static void follow_threshold(size_t freed)
{
    if (freed >= tc_load(&tc_least_mapped_by_glibc) &&
        freed < LAST_GLIBC_THRESHOLD - GLIBC_OVERHEAD)
        tc_store(&tc_least_mapped_by_glibc, freed + 1);
}

bool tc_advice_reset(struct tc_span *span, size_t offset)
{
    if (!span->may_have_advice)
        return true;
    char *start = tc_align_up(span->start + offset, tc_page_size);
    size_t size =
        tc_excess((uintptr_t)tc_align_down(tc_span_end(span), tc_page_size), (uintptr_t)start);
    tc_withdraw_invitations(start, size);
    if (size && !tc_memory_reset_advice(start, size))
        return false;
    if (!offset) {
        follow_threshold(span->requested);
        tc_store(&span->may_have_advice, false);
    }
    return true;
}
