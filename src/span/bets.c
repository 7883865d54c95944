/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Placing bets, and withdrawing their advice. */
#include "span/bets.h"

#include "span/policy.h"
#include "sys/options.h"

struct tc_bet tc_bet_on(struct tc_space *space, size_t block_size)
{
    size_t used = tc_load(&space->used) + tc_load(&space->huge_bytes);
    size_t stake = block_size ? tc_usage_stake(&space->usage, block_size, used) : 0;
    return (struct tc_bet){stake, stake >= TC_REGION && tc_load(&tc_options.huge_pages) &&
                                      !tc_load(&tc_huge_pages_refused)};
}

static void withdraw(char *start, char *end)
{
    start = tc_align_up(start, tc_page_size);
    end = tc_align_down(end, tc_page_size);
    tc_memory_allow_huge_pages(start, (size_t)(end - start), false);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the check misses atomic stores */
static void set_open_region(struct tc_space *space, char *region)
{
    char *old = tc_exchange(&space->open_region, region);
    if (old)
        withdraw(old, old + TC_REGION);
}

/* Huge pages are left for the program's first touch to bring, since one can take milliseconds. */
void tc_bet_place(struct tc_space *space, struct tc_span *span, size_t size, struct tc_bet bet)
{
    char *end = span->start + tc_min(span->size, bet.stake);
    char *first_region = tc_align_up(span->start, TC_REGION);
    size_t reach = tc_excess(span->size, (size_t)(first_region - span->start));
    char *regions_end = first_region + tc_min(reach, bet.stake) / TC_REGION * TC_REGION;
    if (bet.huge_pages && first_region < regions_end) {
        tc_memory_invite_huge_pages(first_region, (size_t)(regions_end - first_region));
        span->advised = first_region + TC_REGION <= span->start + size;
        if (regions_end > span->start + size)
            set_open_region(space, regions_end - TC_REGION);
        end = first_region;
    }
    /* Small pages come several times faster by one call than one by one. */
    char *start = tc_align_up(span->start, tc_page_size);
    if (start < tc_align_down(end, tc_page_size) && size <= tc_min(bet.stake, TC_MOST_PREFAULTED))
        tc_memory_populate(start, (size_t)(tc_align_down(end, tc_page_size) - start));
}

void tc_span_withdraw_advice(struct tc_span *span)
{
    if (span->advised)
        withdraw(span->start, tc_span_end(span));
    span->advised = false;
}

void tc_space_withdraw_advice(struct tc_space *space)
{
    if (tc_load(&space->open_region))
        set_open_region(space, NULL);
}
